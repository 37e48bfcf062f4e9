// analyzer/host/wrapped_source.h: kernel files that are written to be included by a host, as a string.
#pragma once

#include "analyzer/core/source.h"

// The program in a file that is all one raw string, or all the argument of one macro, as in `AS_TEXT(...)`.
// Any other file is returned as it is.
Source *source_unwrap(Arena *arena, Source *file);
