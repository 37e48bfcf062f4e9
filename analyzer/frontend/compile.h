// analyzer/frontend/compile.h: one run of clang over one source, lowered. It knows nothing of directives.
#pragma once

#include "analyzer/ir/unit.h"

// `flags` is as in FrontendOptions. Quoted includes are looked for beside `source->path`.
// OpenCL C with no `-cl-std` is CL1.2, or else the later version in which alone it compiles.
Unit *compile_unit(Arena *arena, const Source *source, Language language, const char *const *flags,
                   GError **error);
