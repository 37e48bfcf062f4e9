// analyzer/frontend/parse/includes.h: headers for a host that comes with no flags.
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/parse/outline.h"
#include "analyzer/frontend/parse/parse.h"

// Included ahead of every host.
#define PRELUDE_PATH SUPPLIED_FOLDER "/prelude.h"

typedef struct {
    const Outline *outline; // The host's, which leads to those of the project's headers.
    GPtrArray *folders;     // Of strings: where clang is to look for those.
    GArray *respellings; // Of CXUnsavedFile: each leads from a name that clang would not find to its header.
    bool asks_for_windows; // Some file includes `windows.h`, which is missing.
} HostIncludes;

// Finds those of the project's headers that `source` asks for, at any depth and in any arm of an `#if`. Of
// several with one name, the nearest is taken.
const HostIncludes *includes_find(Arena *arena, const Source *source, const FrontendOptions *options);

// Of CXUnsavedFile: the respellings, OpenCL's headers under the names that the system lacks, and a prelude
// that ends in `prelude`.
const GArray *includes_supplied(Arena *arena, const HostIncludes *includes, const char *prelude);
