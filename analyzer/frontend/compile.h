// analyzer/frontend/compile.h: one run of clang over one source, lowered. It knows nothing of directives.
#pragma once

#include "analyzer/frontend/frontend.h"

// `flags` is as in FrontendOptions. Quoted includes are looked for beside `source->path`.
// OpenCL C with no `-cl-std` is CL1.2, or else the later version in which alone it compiles.
Unit *compile_unit(Arena *arena, const Source *source, Language language, const char *const *flags,
                   GError **error);
// The same for a host, which may draw on its project's headers. What stays undeclared is unknown.
Unit *compile_with_options(Arena *arena, const Source *source, Language language,
                           const FrontendOptions *options, GError **error);
