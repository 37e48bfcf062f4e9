// analyzer/frontend/compile.h: one run of clang over one source, lowered. It knows nothing of directives.
#pragma once

#include "analyzer/frontend/frontend.h"

// Quoted includes are looked for beside `source->path`. What a host leaves undeclared is unknown.
// OpenCL C with no `-cl-std` is CL1.2, or else the later version in which it has fewer errors. With no
// `--target` it is likewise for `generic`, or else for a vendor.
Unit *compile_unit(Arena *arena, const Source *source, Language language, const FrontendOptions *options,
                   GError **error);

// Whether it is a header of the C library or of the API, which a device's compiler does not have.
bool header_is_hosts(const char *header);

typedef struct {
    const char *path; // Of one of the user's files.
    uint32_t begin, end;
    const char *message; // Clang's own.
} CompileError;

// Of CompileError, in clang's order: those of a kernel file, which is not lowered. Unless `flags` name a
// version it is parsed as 2.0, which takes nearly all that the others do. NULL if the job could not be done.
// Clang may crash as it recovers from an error, so it runs in a worker.
GArray *compile_for_errors(Arena *arena, const Source *source, const char *const *flags);
