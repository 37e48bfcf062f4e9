// analyzer/host/source_holes.h: turns the holes in a program's text into macros whose values are not known,
// so that `"#define N " + n` is treated as `-DN=%d` is. Only a hole that is a whole definition or a type
// qualifies: any other may hold statements, or an index, and no guess can stand in for those.
#pragma once

#include "analyzer/host/text.h"

// The text with no holes, or NULL if one does not qualify. Adds the names of the macros to `macros`.
const Text *source_holes_to_macros(Arena *arena, const Text *text, GPtrArray *macros);
// Whether it has no holes, or only such ones.
bool source_is_buildable(const Text *text);
// Whether it has places that are yet to be filled in: `@N@`, `${N}`, `$N`, `%(n)d` or `{{n}}`.
bool source_is_template(const char *text);
