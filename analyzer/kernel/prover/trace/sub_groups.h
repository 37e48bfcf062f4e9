// analyzer/kernel/prover/trace/sub_groups.h: the third level of a launch. Its ids and sizes are symbols of
// their own, so that what a sub-group shares is equal at sight. Facts tie them to the local ids.
#pragma once

#include "analyzer/kernel/prover/trace/geometry.h"

// Gives `geometry`, whose other levels are complete, its sub-groups.
void sub_groups_begin(Logic *logic, Geometry *geometry, const LaunchConstraints *constraints);
// Their part of geometry_rewrite.
void sub_groups_rewrite(Logic *logic, Geometry *geometry, Rewrite *rewrite);

// The built-in that a SYMBOL_SUB_GROUP stands for.
const char *sub_group_symbol_name(const Symbol *symbol);

// That the sub-groups just cover the group.
const Cond *sub_groups_cover_group(Logic *logic, const Geometry *geometry);
// That each row of the group is a whole number of sub-groups.
const Cond *sub_groups_divide_rows(Logic *logic, const Geometry *geometry);
// That their size is a multiple of the smallest usual one.
const Cond *sub_groups_have_usual_size(Logic *logic, const Geometry *geometry);

// `cond`, with what is known of sub-groups and bears on it. The mirrors give the second work-item's view from
// the same group, and from any.
const Cond *with_sub_group_facts(Logic *logic, const Geometry *geometry, const Cond *cond, Rewrite *in_group,
                                 Rewrite *in_launch);
