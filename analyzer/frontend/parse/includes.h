// analyzer/frontend/parse/includes.h: headers for a host that comes with no flags.
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/parse/parse.h"

// Included ahead of every host.
#define PRELUDE_PATH SUPPLIED_FOLDER "/prelude.h"

// Of CXUnsavedFile: OpenCL's headers under the names that the system lacks, and a prelude that ends in
// `prelude`.
const GArray *includes_supplied(Arena *arena, const char *prelude);

// Of strings: the folders in which to find those of the project's headers that `source` asks for, at any
// depth. Of several with one name, the nearest is taken.
const GPtrArray *includes_find_folders(Arena *arena, const Source *source, const FrontendOptions *options);
