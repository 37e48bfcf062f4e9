// analyzer/frontend/parse/placeholders.h: declarations in place of those in a host's missing headers.
// Clang drops a statement that uses an undeclared name, and with it any OpenCL call. So well-known names get
// their real headers, and the rest get a type of which nothing is known, not even its size.
#pragma once

#include "analyzer/frontend/parse/parse.h"

#define UNKNOWN_TYPE "__clcheck_unknown"

typedef struct Placeholders Placeholders;

Placeholders *placeholders_new(Arena *arena, Language language);
// Learns from the errors of `parse`. False if another parse would gain nothing.
bool placeholders_extend(Placeholders *placeholders, Parse *parse);
// What to include ahead of the host.
const char *placeholders_text(const Placeholders *placeholders);
// A parse with that text is better if it has fewer errors than this. The one before it had `errors`.
unsigned placeholders_error_limit(const Placeholders *placeholders, unsigned errors);

bool placeholder_declares(CXCursor declaration);
