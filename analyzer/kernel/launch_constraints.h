// analyzer/kernel/launch_constraints.h: the launches that a kernel is analysed for: the facts given, and
// where they are silent, what its author evidently meant.
#pragma once

#include "analyzer/ir/ir.h"
#include "analyzer/kernel/assumptions.h"
#include "analyzer/kernel/sub_group_sizes.h"

typedef struct {
    const Function *kernel;
    const Launch *given; // What a host passes, or NULL. It never contradicts the rest.
    unsigned dimensions;

    // 0 where any size may be used. An assumed 1 is written here like a given one.
    uint64_t local_size[MAX_DIMENSIONS], group_count[MAX_DIMENSIONS];
    // The author evidently means more than one work-item, or more than one group, in this dimension.
    bool wants_wide_group[MAX_DIMENSIONS], wants_several_groups[MAX_DIMENSIONS];
    bool has_sub_groups;           // The kernel uses them, or a directive speaks of them.
    uint32_t sub_group_size;       // 0 where it may be any that a device has.
    SubGroupHints sub_group_hints; // Empty if the size is known.

    // What was assumed rather than given, for the verdict's reason; empty if nothing was.
    const char *assumed;
    AssumptionSet assumptions; // Every proof for these launches relies on them.
} LaunchConstraints;

// Sizes that depend on arguments, and `assume` lines, stay in `kernel->spec` and hold as well.
const LaunchConstraints *launch_constraints_infer(Arena *arena, const Function *kernel, const Launch *given);

// Writes `--dump=launches`.
void launch_constraints_dump(const LaunchConstraints *constraints);

// What the host passes for a parameter. It is all zeros if that is not known.
const LaunchArg *launch_given_argument(const LaunchConstraints *constraints, unsigned param);
