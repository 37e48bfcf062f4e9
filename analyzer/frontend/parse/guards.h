// analyzer/frontend/parse/guards.h: which macros a build must define for a host to have its OpenCL.
// A macro that only adds a feature, or picks one of two ways to call the API, is left alone: the kernels may
// need to be built with it too.
#pragma once

#include "analyzer/frontend/parse/outline.h"

// Of strings: `-D` flags. None names a macro that `flags`, which may be NULL, define or undefine.
const GPtrArray *guards_choose(Arena *arena, const Outline *host, Language language,
                               const char *const *flags);
