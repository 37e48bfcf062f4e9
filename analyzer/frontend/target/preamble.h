// analyzer/frontend/target/preamble.h: makes clang's `spir64` into a target. An extension's macros are
// defined if and only if its functions are declared, and only those that the program can use cost it any
// time.
#pragma once

#include "analyzer/frontend/target/dialect.h"

// Adds the target's options for clang to `args`, and gives the text of a header to be read first. The
// build's `flags` have the last word: `-D` gives the target an extension, and `-U` takes one away.
const char *preamble_for(Arena *arena, const Dialect *dialect, unsigned version, const char *const *flags,
                         GPtrArray *args);
