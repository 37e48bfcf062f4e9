// analyzer/frontend/directive/bind.h: gives each directive to its kernel, and each kernel its LaunchSpec.
#pragma once

#include "analyzer/frontend/directive/directive.h"

// Whether a comment lies in a region that the preprocessor left out.
bool directive_is_inactive(const Unit *unit, Loc comment);

// `directives` are of Directive: the unit's own and the flags'. `flags` are those that `unit` was compiled
// with. Where the unit has errors, a kernel whose directives then fail to compile is marked as having errors
// too.
bool directives_bind(Arena *arena, Unit *unit, const char *const *flags, const GPtrArray *directives,
                     const char *chosen_kernel, GError **error);
