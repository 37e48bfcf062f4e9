// analyzer/kernel/witness/code/slice.h: the part of a kernel that decides who accesses what, and when.
// This is Weiser's backward slicing, insensitive to flow and context, over Steensgaard's points-to classes.
// A run of the slice makes the same accesses to written shared memory as a run of the whole kernel, and
// passes the same barriers. A loop is left out only if it surely ends.
#pragma once

#include "analyzer/ir/ir.h"

typedef struct {
    bool buffers_may_overlap;
    const Expr *stores[2]; // Places or built-in calls whose stored values are wanted too. They may be NULL.
} SliceCriterion;

typedef enum {
    SLICE_OMITS,    // Some of its parts may still be kept.
    SLICE_PERFORMS, // For its effect. Its value may be wrong.
    SLICE_COMPUTES,
} SliceRole;

typedef struct Slice Slice;

// NULL if the kernel's dependences are too deep to follow.
const Slice *slice_kernel(Arena *arena, const Function *kernel, SliceCriterion criterion);

// `node` is an Expr or a Stmt. A NULL slice is the whole kernel.
SliceRole slice_role(const Slice *slice, const void *node);
bool slice_needs_variable(const Slice *slice, const Variable *variable);

// Whether no value in the slice passes from one work-item to another, so that any few can run alone.
bool slice_has_independent_items(const Slice *slice);
