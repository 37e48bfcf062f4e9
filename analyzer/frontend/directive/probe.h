// analyzer/frontend/directive/probe.h: gives the expressions of directives their types and their IR.
// The source is compiled once more with a function for each expression, placed after its kernel and with the
// same parameters. So macros, enumerators, fields, lanes and built-ins mean what they do in the kernel.
#pragma once

#include "analyzer/frontend/directive/directive.h"

// One expression, as one kernel reads it.
typedef struct {
    const Function *kernel;
    const DirectiveOperand *operand;
    const Type *target; // The type to convert it to, or NULL.

    const Expr *expr; // Over the kernel's own parameters; NULL if there is an `error`.
    const Quantifier *quantifiers;
    unsigned quantifier_count;

    GError *error;         // The arena's.
    bool has_unknown_name; // The error may be only that this kernel lacks a parameter.
} Probe;

// Settles each Probe of `probes`. False means that the compiler itself could not be run.
bool probes_run(Arena *arena, const Unit *unit, const char *const *flags, const GPtrArray *probes,
                GError **error);

// The variables of a probe's function. The first is there only for an `ensure` with no `for`.
#define PROBE_FREE_COUNTER "i"
#define PROBE_VALUE MARKER_PREFIX "value"

// Copies `value`, from the function that was compiled for `probe`, and checks what it uses.
bool probe_import(Arena *arena, Probe *probe, const Expr *value, GError **error);

const Variable *kernel_param_named(const Function *kernel, const char *name);
// Sets the error for a name that is none of `kernel`'s parameters. `what` is what else it might have been.
bool fail_unknown_name(GError **error, Phrase phrase, const Function *kernel, const char *name,
                       const char *what);
