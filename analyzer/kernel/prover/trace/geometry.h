// analyzer/kernel/prover/trace/geometry.h: a launch's ids and sizes as terms, and what is known of them.
#pragma once

#include "analyzer/ir/summary.h"
#include "analyzer/kernel/launch_constraints.h"
#include "analyzer/kernel/prover/logic/rewrite.h"

// See sub_groups.h. All are NULL for a kernel that has none.
typedef struct {
    const Term *id, *lane;
    const Term *size, *own_size;   // Of a whole one, and of this one.
    const Term *count, *own_count; // In a whole group, and in this one.
} SubGroups;

typedef struct {
    // The kernel cannot tell which group it is in. Global ids are then symbols of their own, which is
    // simpler.
    bool is_flat;
    // In a flat launch, any work-items may be taken for a group. Those that differ only in these dimensions
    // are, so that a value which does not depend on them is seen to be common. 0 takes the whole launch.
    Dimensions idle;
    const Term *local_id[MAX_DIMENSIONS], *group_id[MAX_DIMENSIONS], *global_id[MAX_DIMENSIONS];
    const Term *local_size[MAX_DIMENSIONS], *group_count[MAX_DIMENSIONS], *global_size[MAX_DIMENSIONS];
    const Term *offset[MAX_DIMENSIONS];       // `global_id` counts from it.
    bool may_be_short[MAX_DIMENSIONS];        // The last group.
    const Term *own_size[MAX_DIMENSIONS];     // Of the work-item's own group; otherwise it is `local_size`.
    bool has_own_global_size[MAX_DIMENSIONS]; // It is not written as the product of the other two.
    const Term *item, *group;                 // Their identities.
    SubGroups sub_groups;
} Geometry;

Geometry geometry_new(Logic *logic, const LaunchConstraints *constraints, bool is_flat, Dimensions idle);

// Replaces symbols in the sizes, and narrows the ids to match.
void geometry_rewrite(Logic *logic, Geometry *geometry, Rewrite *rewrite);

// How a global size that is not written as a product relates to the other two sizes.
const Cond *geometry_sizes_agree(Logic *logic, const Geometry *geometry);
// That a work-item lies within the launch, beyond what the ranges of its local and group ids say.
const Cond *geometry_item_exists(Logic *logic, const Geometry *geometry);

const Term *geometry_group_volume(Logic *logic, const Geometry *geometry);
