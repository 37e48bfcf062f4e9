// analyzer/kernel/witness/code/argument_taints.h: which taint bit stands for each lane of a kernel's
// arguments.
#pragma once

#include "analyzer/kernel/witness/code/value.h"

typedef struct {
    Taint (*lanes)[MAX_LANES]; // By parameter. They are 0 for what is not a number.
    Taint *whole;              // By parameter: all its lanes.
    // Where lanes outnumber the bits, those that steer the kernel come first, and the rest share the last.
    // This is that bit if one of the rest steers too, and otherwise 0.
    Taint ambiguous;
} ArgumentTaints;

const ArgumentTaints *argument_taints_new(Arena *arena, const Function *kernel);
