// runner/sweep/hints.h: what a kernel's own code suggests about the launch that its author has in mind.
// Hints only fill in what directives and flags leave open.
#pragma once

#include "runner/data/params.h"

typedef struct {
    GPtrArray *item_limits;  // Of Expr: what the global id is compared with, as `n` in `if (id < n)`.
    const Expr *guard;       // The first of those that is plainly where the work ends, or NULL.
    GPtrArray *group_limits; // The same for the group id.
    const Variable *buffer; // The first parameter with an `arg` that the global id indexes as it is, or NULL.
    uint64_t tile;          // The length of the shortest local array that the local id so indexes, or 0.
} AxisHints;

typedef struct {
    AxisHints axes[MAX_DIMENSIONS];
    bool knows_groups;      // It uses local ids, group sizes, local memory or barriers.
    bool knows_global_size; // So it may stride over its work.
    GHashTable *assigned;   // Of Variable: those that change after their declaration.
    Launch probe;           // Has a value for every argument, and no sizes.
} LaunchHints;

const LaunchHints *hints_gather(Arena *arena, const Function *kernel);

// Evaluates a limit, which may use the kernel's variables that never change.
bool hints_eval(const LaunchHints *hints, const Expr *limit, const Launch *launch, Scalar *result);
// The initialiser that `expr` loads, if its variable never changes; else NULL.
const Expr *hints_definition(const LaunchHints *hints, const Expr *expr);
