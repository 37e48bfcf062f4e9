// analyzer/kernel/witness/group_sizes.h: the local sizes that are worth trying for a kernel, from the numbers
// in it.
#pragma once

#include "analyzer/kernel/launch_constraints.h"

// With this many, a tree over the sub-groups has two rounds.
enum { SEVERAL_SUB_GROUPS = 4 };

typedef struct {
    uint32_t size[MAX_DIMENSIONS];
    uint32_t sub_group_size; // 0 for a kernel without sub-groups.
    bool is_likely; // A fault may be sought at this size. The others serve only to refute a candidate.
} GroupSize;

// Of GroupSize, and never empty. The first is small; the rest are in order of promise.
GArray *sizes_worth_trying(Arena *arena, const LaunchConstraints *constraints);

// Of GroupSize: every size for which the author may have laid out the kernel's arrays, the likeliest first.
GArray *sizes_that_may_fit(Arena *arena, const LaunchConstraints *constraints);
