// cli/fix/arms.h: the other ways in which a file's `#if`s can go, so that a fix can be checked in each.
#pragma once

#include "analyzer/core/source.h"

typedef struct {
    const char *const *flags; // To follow the build's own. Ends with NULL.
    bool changes_body;        // Some conditional that they steer is inside a function.
} Arm;

// Of Arm: settings of the macros that the conditionals of `sources` test. NULL if there are too many to try.
GArray *arms_list(Arena *arena, const GPtrArray *sources);
