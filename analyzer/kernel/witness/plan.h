// analyzer/kernel/witness/plan.h: turns a rough plan for a launch into numbers that honour every fact given.
#pragma once

#include "analyzer/kernel/launch_constraints.h"
#include "analyzer/kernel/witness/machine/run.h"

// The value of an argument, in terms of the launch, so that it keeps its sense when the sizes change.
typedef enum {
    LEVEL_GLOBAL, // The largest global size: an extent that the launch just covers.
    LEVEL_LOCAL,  // The local size in dimension 0: a tile.
    LEVEL_FAR,    // Large, and unrelated to any other: a stride or an offset.
    LEVEL_TWO,
    LEVEL_ONE,
    LEVEL_TWICE_LOCAL,
    LEVEL_TWICE_GLOBAL,
    LEVEL_HALF_LOCAL,
    LEVEL_GROUP_SIZE,
    LEVEL_LAUNCH_SIZE,
    LEVEL_LOCAL_HEIGHT,
    LEVEL_THREE,
    LEVEL_RAGGED, // An extent that ends within the last group.
    LEVEL_ZERO,
    LEVEL_THRESHOLD, // A constant that the argument is compared with.
    LEVEL_PAST_THRESHOLD,
    LEVEL_COUNT,
} Level;

typedef struct {
    uint32_t local_size[MAX_DIMENSIONS]; // Used where the facts leave it open.
    bool is_one_group;                   // In each dimension where the author may have meant just one.
    bool passes_id_threshold; // There are enough groups for an id to pass the constant it is compared with.
    DataKind data;
    const Thresholds *thresholds;  // May be NULL.
    uint8_t levels[ARGUMENT_BITS]; // Of Level: one for each mark of an argument.
    Taint scaled_floats;           // The floating arguments that follow their level. The rest are a fraction.
} LaunchPlan;

// `plan`, with `level` for each of `arguments`.
LaunchPlan plan_with_level(LaunchPlan plan, Taint arguments, Level level);

// False if the facts rule out every launch near the plan, or the group would be too large to run.
// Adds its work to `steps`.
bool plan_realize(Arena *arena, const LaunchConstraints *constraints, const LaunchPlan *plan, RunInput *input,
                  uint64_t *steps);
