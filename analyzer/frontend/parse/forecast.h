// analyzer/frontend/parse/forecast.h: spots, in the text alone, what would keep clang busy for hours.
// It knows nothing of `#if`, so in a file that has one it can only raise a suspicion, for the watchdog.
#pragma once

#include "analyzer/core/source.h"

// The file and line of the cause, and the limit that it passes; or NULL.
const char *forecast_runaway(Arena *arena, const Source *source);
bool forecast_is_sure(const Source *source);
