// analyzer/kernel/launch_solver.h: moves a launch to a nearby one in which its conditions hold.
// This is min-conflicts local search: take the first violated condition, try the candidate values of the
// variables in it, and make the move that leaves the fewest conditions violated. Unlike the textbook's it is
// not random, and it can settle the variables in stages. Trying only likely values, it may miss a launch.
#pragma once

#include "analyzer/ir/launch_spec.h"

// Each kind that a condition can ask for has a row in launch_solver.c.
typedef enum {
    VARIABLE_GROUP_COUNT,
    VARIABLE_LOCAL_SIZE,
    VARIABLE_SUB_GROUP_SIZE,
    VARIABLE_OFFSET,
    VARIABLE_ARGUMENT,
} LaunchVariableKind;

typedef struct LaunchProblem LaunchProblem;
typedef struct LaunchConflict LaunchConflict;

typedef struct {
    LaunchVariableKind kind;
    unsigned index;   // Its dimension, or its parameter.
    const Type *type; // Of its Scalar in an assignment.
    // A variable gives way to those of earlier stages: a condition belongs to the latest stage among its
    // variables, and only those of that stage are moved for it.
    unsigned stage;
    // Appends to `values`, of Scalar, those to try. Among equally good ones the first is taken.
    void (*candidates)(const LaunchConflict *conflict, GArray *values);
} LaunchVariable;

// A way in which a condition depends on a variable.
typedef struct {
    unsigned variable;
    const Expr *expr; // The part of the condition that reads it, or NULL if that does not matter.
} Occurrence;

typedef struct LaunchCondition {
    const Expr *expr; // May be NULL if there is a `holds`.
    // NULL if the condition is that `expr` is true.
    bool (*holds)(const LaunchProblem *problem, const struct LaunchCondition *condition);
    unsigned index;      // For `holds`.
    GArray *occurrences; // Of Occurrence, in the order in which to try them.
    const char *text;    // Completes "no launch was found in which ...".
} LaunchCondition;

struct LaunchProblem {
    GArray *variables;  // Of LaunchVariable. An assignment is an array with a Scalar for each.
    GArray *conditions; // Of LaunchCondition.

    // Makes `*launch` from an assignment, or returns false if it gives none. `is_moved` tells the variables
    // that the solver has set.
    bool (*apply)(const LaunchProblem *problem, const Scalar *assignment, const bool *is_moved);
    const Launch *launch;
    void *data; // For the callbacks.

    unsigned max_moves;  // In one stage.
    uint64_t checks;     // How many conditions have been evaluated.
    uint64_t max_checks; // No move is tried beyond it.
};

// What `candidates` has to go by. The problem's launch is that of the assignment to be improved.
struct LaunchConflict {
    const LaunchProblem *problem;
    const GPtrArray *conditions; // Of LaunchCondition: those of the stage.
    const LaunchCondition *violated;
    const LaunchVariable *variable;
    const Expr *occurrence;
    Scalar value; // The variable's.
};

static inline LaunchVariable *launch_variable(const LaunchProblem *problem, unsigned index) {
    return &g_array_index(problem->variables, LaunchVariable, index);
}

static inline LaunchCondition *launch_condition(const LaunchProblem *problem, unsigned index) {
    return &g_array_index(problem->conditions, LaunchCondition, index);
}

// Adds a condition for each side of each `&&` of the `assume` lines, with its occurrences of the variables.
void launch_add_assumptions(Arena *arena, LaunchProblem *problem, const LaunchSpec *spec);

// Whether `expr` itself, rather than a part of it, reads the variable.
bool launch_variable_is_read(const LaunchVariable *variable, const Expr *expr, const Launch *launch);
// The value of `occurrence` for each unit of the variable: `get_global_size(0)` is a local size for each
// group.
double launch_variable_scale(const LaunchVariable *variable, const Expr *occurrence, const Launch *launch);
// Appends to `values`, of double, those of `expr` and its parts. Good candidates lie near them.
void launch_subexpression_values(const Expr *expr, const Launch *launch, GArray *values);

// Makes the conditions of every stage hold, or of one. On success the problem's launch is that of
// `assignment`. On failure `assignment` is as it was.
bool launch_solve(LaunchProblem *problem, Scalar *assignment);
bool launch_solve_stage(LaunchProblem *problem, Scalar *assignment, unsigned stage);

// The first condition that does not hold in the problem's launch, or NULL.
const LaunchCondition *launch_first_violated(LaunchProblem *problem);
