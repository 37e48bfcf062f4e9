#include "analyzer/kernel/witness/machine/roles.h"

#include "analyzer/ir/eval.h"

Taint taint_sole_argument(Taint taint) {
    const Taint arguments = taint_arguments(taint);
    return (taint & ~TAINT_INEXACT) == arguments && !(arguments & (arguments - 1)) ? arguments : 0;
}

Taint roles_note_comparison(ArgumentRoles *roles, const Type *type, TaintedScalar lhs, TaintedScalar rhs) {
    const Taint varies = TAINT_IDS | TAINT_DATA;
    roles->settings |= taint_sole_argument(lhs.taint | rhs.taint);
    if (!(lhs.taint & varies) == !(rhs.taint & varies))
        return 0;
    const TaintedScalar value = lhs.taint & varies ? lhs : rhs, bound = lhs.taint & varies ? rhs : lhs;
    roles->limits |= taint_sole_argument(bound.taint);
    if (value.taint & TAINT_DATA)
        return 0;
    // In `y * pitch + x < pitch * rows`, the pitch is a stride.
    const Taint extents = taint_arguments(bound.taint & ~value.taint);
    roles->extents |= extents;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (value.taint & taint_of_dimension(d))
            roles->extents_of[d] |= taint_sole_argument(bound.taint) & extents;

    Scalar is_past;
    if (!(value.taint & TAINT_GROUP_ID) ||
        !eval_binary(BINARY_GE, type, value.value, bound.value, &is_past) || !is_past.u)
        return 0;
    roles->passed_extents |= extents;
    return extents;
}

void roles_add(ArgumentRoles *roles, const ArgumentRoles *more) {
    roles->extents |= more->extents;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        roles->extents_of[d] |= more->extents_of[d];
    roles->passed_extents |= more->passed_extents;
    roles->limits |= more->limits;
    roles->settings |= more->settings;
}

Taint roles_own_extents(const ArgumentRoles *roles, unsigned d) {
    Taint own = roles->extents_of[d];
    for (unsigned other = 0; other < MAX_DIMENSIONS; other++)
        own &= other == d ? own : ~roles->extents_of[other];
    return own;
}
