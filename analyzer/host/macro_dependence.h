// analyzer/host/macro_dependence.h: what remains sure of a unit when some of its build options are not known.
// The IR shows one outcome of the preprocessor, so only the text can tell. It is used to silence, never to
// report.
#pragma once

#include "analyzer/ir/unit.h"

// A list of unknowns names the macros whose values are not known, and may also hold these. It ends with NULL.
#define UNKNOWN_ANYTHING "*"     // Any option at all.
#define UNKNOWN_FOLDER "-I"      // A folder of headers.
#define UNKNOWN_TEXT "$"         // Each of these in the source stands for text that is not known.
#define UNKNOWN_DEVICE "-device" // The macros that a device's compiler defines.

bool unknowns_are_macros(const char *const *unknowns);

// A copy of `unit` without the functions, kernels and diagnostics that the `unknowns` could change.
// A macro that is among the `users_flags` is known all the same.
const Unit *unit_without_dependent_parts(Arena *arena, const Unit *unit, const char *const *users_flags,
                                         const char *const *unknowns);
