// analyzer/kernel/prove.h: proves, for every launch of a shape, that work-items neither race nor disagree at
// a barrier. It never refutes: what it leaves open goes to the witness search. A step budget or a construct
// that is not understood leaves things open, never proved.
#pragma once

#include "analyzer/kernel/launch_constraints.h"

typedef enum {
    OPEN_RACE_IN_GROUP,
    OPEN_RACE_BETWEEN_GROUPS,
    OPEN_DIVERGENCE,
    OPEN_ASYNC_COPY,
    OPEN_BOUNDS,     // Of an array whose size is known.
    OPEN_SAME_VALUE, // Two stores may meet, but they are proved to store one value.
} OpenKind;

static inline bool open_kind_bears_on_verdict(OpenKind kind) {
    return kind != OPEN_BOUNDS && kind != OPEN_SAME_VALUE;
}

typedef struct {
    OpenKind kind;
    const Variable *array; // A pointer parameter of the kernel, or a variable. NULL for a barrier.
    const Expr *sites[2];  // The places or built-in calls; one site is named twice.
    bool depends_on_data;  // An address, or the way to a barrier, comes from memory.
} OpenQuestion;

typedef struct {
    const char *obstacle; // What could not be followed, so that nothing is proved; else NULL.
    GArray *open;         // Of OpenQuestion. Of those that bear on the verdict, only the first is listed.

    bool assumes_groups_fit; // That no group is larger than a local array that its ids index.

    // With this `assume` expression, no race or divergence is left open. NULL if none is needed or known.
    const char *condition;
} Proofs;

// Whether even stores of one value are ruled out, so that no run could show more than an overrun.
bool proofs_leave_only_bounds(const Proofs *proofs);

typedef struct Prover Prover;

// The first tier, which takes microseconds a pair.
Prover *prover_new(Arena *arena, const LaunchConstraints *constraints);
const Proofs *prover_proofs(const Prover *prover);

// The costly tier: looks for a condition and asks the solver. For when no witness was found.
// It updates the proofs in place.
void prover_try_harder(Prover *prover);
