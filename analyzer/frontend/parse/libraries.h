// analyzer/frontend/parse/libraries.h: the headers of the C++ libraries over OpenCL, for a host that uses
// one. Where they are missing, small ones of our own stand in for them.
#pragma once

#include "analyzer/frontend/parse/parse.h"

// Adds those that `host` needs to an array of CXUnsavedFile, and gives the lines that include them.
const char *libraries_supply(Arena *arena, const Source *host, GArray *files);
// Whether `path` is one of their own headers, which are a library wherever they lie.
bool libraries_own(const char *path);
