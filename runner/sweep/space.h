// runner/sweep/space.h: the launches that a kernel allows, as knobs to turn and conditions that must hold.
// A setting, which is one Scalar for each knob, decides a whole launch but for the data in its buffers.
#pragma once

#include "runner/sweep/hints.h"

typedef enum {
    KNOB_LOCAL_SIZE,
    KNOB_INTEGER, // An argument.
    KNOB_REAL,    // An argument.
    KNOB_ITEMS,   // The global size of a kernel that knows nothing of groups.
    KNOB_GROUPS,  // The number of groups.
} KnobKind;

typedef struct {
    KnobKind kind;
    unsigned index; // Of its parameter, or its dimension.
    const Type *type;
    Scalar usual;
} Knob;

// Bit N stands for knob N. Knobs past MAX_KNOBS are not made: such arguments keep a fixed value.
typedef uint64_t KnobSet;
enum { MAX_KNOBS = 64 };

typedef enum {
    CONDITION_ASSUMED, // `expr` is true.
    CONDITION_COUNT,   // `expr` is a buffer's length.
    CONDITION_AXIS,    // The sizes of dimension `axis` make sense.
} ConditionKind;

typedef struct {
    ConditionKind kind;
    const Expr *expr;
    unsigned axis;
    KnobSet knobs;    // Those that it depends on.
    const char *text; // Completes "no launch was found in which ...".
} Condition;

typedef struct {
    const Expr *local;  // NULL if it is a knob, or `fixed_local`.
    const Expr *extent; // The work-items needed; NULL if that is a knob, or the limits say, or one group.
    uint64_t fixed_local;
    int local_knob, extent_knob; // Or -1.
    bool uses_limits;
    bool rounds_up; // If not, the extent must be a multiple of the local size.
} Axis;

typedef struct {
    const Function *kernel;
    const Hints *hints;
    GArray *knobs;      // Of Knob, local sizes first.
    GArray *conditions; // Of Condition.
    Axis axes[MAX_DIMENSIONS];
    Launch launch;    // That of the setting last applied.
    uint8_t **values; // For each parameter, where that launch's value is kept.
    bool axis_is_sound[MAX_DIMENSIONS];
} Space;

// With `narrow`, a local size that is left open is 1, which divides every global size.
Space *space_new(Arena *arena, const Function *kernel, bool narrow);

// Makes `space->launch`. What cannot be worked out stays unknown there.
void space_apply(Space *space, const Scalar *setting);
bool space_holds(const Space *space, const Condition *condition);

// The knobs on which the sizes of a dimension depend.
KnobSet space_axis_knobs(const Space *space, unsigned d);

static inline const Knob *space_knob(const Space *space, unsigned index) {
    return &g_array_index(space->knobs, Knob, index);
}

static inline const Condition *space_condition(const Space *space, unsigned index) {
    return &g_array_index(space->conditions, Condition, index);
}
