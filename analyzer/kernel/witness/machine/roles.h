// analyzer/kernel/witness/machine/roles.h: what a run saw the chosen arguments being compared with.
#pragma once

#include "analyzer/kernel/witness/code/value.h"

typedef struct {
    Taint extents;                    // They bound an id, alone or with others.
    Taint extents_of[MAX_DIMENSIONS]; // Each alone bounds an id of this dimension.
    Taint passed_extents;             // A global id, or a group's, was not below them.
    Taint limits;                     // Each alone is compared with something that varies: data, or an id.
    Taint settings;                   // Each alone decides a test.
} ArgumentRoles;

// Notes a comparison of two values of `type`. Returns the extents that it shows a work-item to have passed.
Taint roles_note_comparison(ArgumentRoles *roles, const Type *type, TaintedScalar lhs, TaintedScalar rhs);
void roles_add(ArgumentRoles *roles, const ArgumentRoles *more);

// The argument that is all there is to `taint`, or 0.
Taint taint_sole_argument(Taint taint);
// The extents of dimension `d` and of no other.
Taint roles_own_extents(const ArgumentRoles *roles, unsigned d);
