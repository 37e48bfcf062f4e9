// analyzer/frontend/unwrap.h: the code in a kernel file that is kept as a string for a host to #include: raw
// strings, string literals, or the argument of a stringifying macro.
#pragma once

#include "analyzer/core/source.h"

// The text of `source` with blanks in place of the wrapping, so that each offset means what it did.
// NULL if the file is not wrapped.
const char *unwrap_kernel_text(Arena *arena, const Source *source);
