// analyzer/kernel/witness/machine/execution_index.h: execution indexing: how far a work-item has come, as the
// calls and the passes of loops that it is in. The indices of different work-items compare in the order of
// the program.
#pragma once

#include "analyzer/kernel/fault.h"
#include "analyzer/kernel/witness/code/bytecode.h"

typedef struct ExecutionIndex ExecutionIndex;
struct ExecutionIndex {
    const ExecutionIndex *outer; // NULL in the kernel's own body.
    const Site *site;
    uint32_t pass, depth; // Passes count from 0, and depths from 1.
};

static inline uint32_t execution_depth(const ExecutionIndex *position) {
    return position ? position->depth : 0;
}

static inline ExecutionIndex execution_index_at(const ExecutionIndex *outer, const Site *site) {
    return (ExecutionIndex){.outer = outer, .site = site, .depth = execution_depth(outer) + 1};
}

// The outermost steps at which two indices differ: two sites, or two passes of one loop.
typedef struct {
    int order; // Negative if the first is the earlier, and 0 if they are the same.
    const ExecutionIndex *first, *second;
} IndexDifference;

IndexDifference execution_index_compare(const ExecutionIndex *first, const ExecutionIndex *second);

// The action at the end of `position`. It does not refer to `position`.
Action execution_index_action(Arena *arena, const ExecutionIndex *position, const WorkItem *item);
