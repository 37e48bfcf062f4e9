// analyzer/frontend/directive/launch_chain.h: binds `repeat`, `then` and `last()`, which tie launches
// together.
#pragma once

#include "analyzer/frontend/directive/probe.h"

// One directive, as it applies to one kernel.
typedef struct {
    const Directive *directive;
    Function *kernel;
    const Variable *param;      // DIRECTIVE_ARG
    Probe probes[MAX_OPERANDS]; // One for each operand. That of a buffer which is handed on stays empty.
    const Function *next;       // DIRECTIVE_REPEAT, DIRECTIVE_THEN
    Handover *handovers;        // Likewise: one for each operand, still without its value.
} DirectiveBinding;

// Finds the next kernel, and what each name stands for.
bool chain_resolve(Arena *arena, const Unit *unit, DirectiveBinding *binding, GError **error);
// Once the probes have run. NULL for no binding.
const ChainedLaunch *chain_make(Arena *arena, const DirectiveBinding *binding);

bool directive_uses_last(const Directive *directive);
// Gives the probe of such an `ensure` a kernel that also has the parameters of the last one to be launched.
// `bindings` are all of the unit's.
bool last_widen_probe(Arena *arena, const GPtrArray *bindings, DirectiveBinding *binding, GError **error);
// Once the probe has run, names those parameters as the user wrote them.
void last_restore_names(Arena *arena, const DirectiveBinding *binding);
