// analyzer/kernel/prover/trace/effects.h: what a function may do, with all that it calls, read off its text.
#pragma once

#include "analyzer/ir/ir.h"

typedef struct {
    uint32_t weight;  // Nodes, with calls inlined.
    bool is_pure;     // It touches only its arguments, constants, and private memory behind them.
    bool knows_group; // It can tell which group it is in, or which work-items share it.
    bool is_recursive;
} Effects;

// `known` maps each Function to its Effects, and is filled as needed.
const Effects *effects_of(Arena *arena, GHashTable *known, const Function *function);
