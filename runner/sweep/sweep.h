// runner/sweep/sweep.h: chooses the launches that a kernel is tried with: sizes and the values of its
// arguments. Each one satisfies the kernel's assumptions, and the same kernel always gets the same ones.
// This is boundary-value testing: each integer takes values around the edges of a group, and several
// integers take them in every order.
#pragma once

#include "analyzer/ir/launch_spec.h"

typedef struct {
    GPtrArray *launches; // Of Launch, smallest first. The sizes of buffers are left at 0.
    const char *problem; // Why there are no launches, or NULL.
} Sweep;

Sweep sweep_plan(Arena *arena, const Function *kernel);
