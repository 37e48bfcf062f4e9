// analyzer/host/text_edit.h: search and replace that keeps the origins of what it copies.
#pragma once

#include "analyzer/host/text.h"

// Appends `text` with `replacement` in place of each match of a regular expression. Holes stay holes. With
// `is_format`, `$&`, `$1` to `$9` and `$$` mean what they do in ECMAScript. False if the result is not known.
bool text_append_replaced(TextBuilder *out, const Text *text, const char *pattern, const Text *replacement,
                          bool is_format);
