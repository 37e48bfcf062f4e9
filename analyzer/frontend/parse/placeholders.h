// analyzer/frontend/parse/placeholders.h: declarations in place of those in a host's missing headers.
// Clang drops a statement that uses an undeclared name, and with it any OpenCL call. So well-known names get
// their real headers, and the rest get a type of which nothing is known, not even its size.
#pragma once

#include "analyzer/frontend/parse/parse.h"

#define UNKNOWN_TYPE "__clcheck_unknown"

typedef struct Placeholders Placeholders;

Placeholders *placeholders_new(Arena *arena, const Source *source, Language language, bool is_for_windows);
// Learns from the errors and the text of `parse`. False if another parse would gain nothing.
bool placeholders_extend(Placeholders *placeholders, Parse *parse);
// What to include ahead of the host.
const char *placeholders_text(const Placeholders *placeholders);
// Whether `parse`, which had that text, is better than the one `before` it.
bool placeholders_helped(const Placeholders *placeholders, const Parse *parse, const Parse *before);

bool placeholder_declares(CXCursor declaration);
