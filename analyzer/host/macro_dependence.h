// analyzer/host/macro_dependence.h: what remains sure of a unit when some of its build options are not known.
// The IR shows one outcome of the preprocessor, so only the text can tell. It is used to silence, never to
// report.
#pragma once

#include "analyzer/builds/unknowns.h"
#include "analyzer/ir/unit.h"

bool unknowns_are_macros(const char *const *unknowns);

// A copy of `unit` without the functions, kernels and diagnostics that the `unknowns` could change.
// A macro that is among the `users_flags` is known all the same.
const Unit *unit_without_dependent_parts(Arena *arena, const Unit *unit, const char *const *users_flags,
                                         const char *const *unknowns);
