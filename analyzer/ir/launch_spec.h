// analyzer/ir/launch_spec.h: what directives and flags say about a kernel's launches.
// Its expressions use the kernel's own parameter Variables, and the built-ins that ask for launch sizes.
#pragma once

#include "analyzer/ir/ir.h"

typedef struct {
    const Expr *condition;
    const char *text; // As written.
    Loc loc;          // No place, if it came from a flag.
} Assumption;

typedef enum { ARG_VALUE, ARG_RANDOM, ARG_IOTA, ARG_ZEROS, ARG_FILL, ARG_FILE, ARG_LOCAL } ArgKind;

typedef struct {
    const Variable *param;
    ArgKind kind;
    const Expr *value;      // ARG_VALUE has the parameter's type, and ARG_FILL the element's.
    const Expr *low, *high; // ARG_RANDOM: numbers of any type, both included; NULL for the default range.
    const Expr *count;      // Elements of the type that the parameter points to. NULL for a value or a file.
    const char *path;       // ARG_FILE, to be opened as it stands.
    Loc loc;
} ArgSpec;

// The counters of one `ensure`, its folds' included, are `int`s whose `index` numbers them from 0.
enum { MAX_COUNTERS = 32 };

static inline const char *fold_op_name(FoldOp op) {
    static const char *const names[] = {
        [FOLD_SUM] = "sum", [FOLD_PRODUCT] = "product", [FOLD_MIN] = "min", [FOLD_MAX] = "max"};
    return names[op];
}

// `counter` runs from 0 up to `bound`, or with no bound over the elements of `buffer`.
typedef struct {
    const Variable *counter;
    const Expr *bound;
    const Variable *buffer;
} Quantifier;

typedef struct {
    const Quantifier *quantifiers; // Outermost first.
    unsigned quantifier_count;
    const Expr *condition;
    const char *text;
    Loc loc; // The kernel's name, if it came from a flag.
} Ensure;

struct LaunchSpec {
    // Integers of any type. A rank of 0 means not given.
    const Expr *local_size[MAX_DIMENSIONS], *global_size[MAX_DIMENSIONS];
    unsigned local_rank, global_rank;
    bool is_global_size_exact; // It came from a flag. A directive's is rounded up to a multiple of the local
                               // size.

    const Assumption *assumptions;
    unsigned assumption_count;
    const ArgSpec *args; // At most one for a parameter.
    unsigned arg_count;
    const Ensure *ensures;
    unsigned ensure_count;
};
