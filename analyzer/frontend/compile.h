// analyzer/frontend/compile.h: one run of clang over one source, lowered. It knows nothing of directives.
#pragma once

#include "analyzer/frontend/frontend.h"

// Quoted includes are looked for beside `source->path`. What a host leaves undeclared is unknown.
// OpenCL C with no `-cl-std` is CL1.2, or else the later version in which alone it compiles.
Unit *compile_unit(Arena *arena, const Source *source, Language language, const FrontendOptions *options,
                   GError **error);
