// analyzer/kernel/witness/plan.h: turns a rough plan for a launch into numbers that honour every fact given.
#pragma once

#include "analyzer/kernel/launch_constraints.h"
#include "analyzer/kernel/launch_model.h"
#include "analyzer/kernel/witness/machine/run.h"

// The value of an argument, in terms of the launch, so that it keeps its sense when the sizes change.
typedef enum {
    PRESET_GLOBAL, // The largest global size: an extent that the launch just covers.
    PRESET_LOCAL,  // The local size in dimension 0: a tile.
    PRESET_FAR,    // Large, and unrelated to any other: a stride or an offset.
    PRESET_TWO,
    PRESET_ONE,
    PRESET_TWICE_LOCAL,
    PRESET_TWICE_GLOBAL,
    PRESET_HALF_LOCAL,
    PRESET_GROUP_SIZE,
    PRESET_LAUNCH_SIZE,
    PRESET_LOCAL_HEIGHT,
    PRESET_THREE,
    PRESET_PARTIAL_GROUP, // An extent that ends within the last group.
    PRESET_ZERO,
    PRESET_LARGEST,   // A limit that most values are below.
    PRESET_MODEL,     // As in the plan's model.
    PRESET_THRESHOLD, // A constant that the argument is compared with.
    PRESET_PAST_THRESHOLD,
    PRESET_COUNT,
} ArgumentPreset;

typedef struct {
    uint32_t local_size[MAX_DIMENSIONS]; // Used where the facts leave it open.
    uint32_t sub_group_size;             // Likewise; 0 for the smallest usual one.
    bool is_one_group;                   // In each dimension where the author may have meant just one.
    bool passes_id_threshold; // There are enough groups for an id to pass the constant it is compared with.
    uint8_t groups[MAX_DIMENSIONS]; // Where the facts leave it open; 0 for the usual two.
    const LaunchModel *model;       // Its work-items are run if the launch has them. May be NULL.
    bool reaches_model;             // There are enough groups for that.
    bool nests_strides; // Each far argument is a multiple of the one before, as the strides of a tensor are.
    uint8_t threshold_choice; // Which of its constants an argument is put at.
    bool is_mixed;            // Its presets were drawn at random.
    bool is_deep;             // The run may take many times the usual steps.
    bool has_far_offset;      // Where the global offset is not known. Otherwise it is 0 there.
    DataKind data;
    const Thresholds *thresholds;   // May be NULL.
    uint8_t presets[ARGUMENT_BITS]; // Of ArgumentPreset: one for each taint bit of an argument.
    Taint scaled_floats; // The floating arguments that follow their preset. The rest are a fraction.
} LaunchPlan;

// `plan`, with `preset` for each of `arguments`.
LaunchPlan plan_with_preset(LaunchPlan plan, Taint arguments, ArgumentPreset preset);

// False if the facts rule out every launch near the plan, or the group would be too large to run.
// Adds its work to `steps`.
bool plan_realize(Arena *arena, const LaunchConstraints *constraints, const ArgumentTaints *taints,
                  const LaunchPlan *plan, RunInput *input, uint64_t *steps);
