// analyzer/frontend/parse/text_limits.h: the limits on one macro's expansion and on one statement's length.
// They are counted in the text, before clang sees it, so a refusal comes at once, names its line, and is the
// same on every machine. The count knows nothing of `#if` or of headers; the watchdog stops what it misses.
#pragma once

#include "analyzer/core/source.h"

// NULL, or a message with the file and line that pass a limit.
const char *text_limits_check(Arena *arena, const Source *source);
