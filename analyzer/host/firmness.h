// analyzer/host/firmness.h: which parameters of a kernel stay as they are however it is preprocessed.
// The IR shows one outcome of the preprocessor, so only the text can tell. It is used to silence, never to
// report.
#pragma once

#include "analyzer/ir/unit.h"

// One for each parameter. With `options_are_known`, only the device can change the outcome.
const bool *firm_parameters(Arena *arena, const Unit *unit, const Function *kernel, bool options_are_known);

// How often the text seems to declare a kernel of this name, in any branch of any `#if`.
unsigned count_declarations(const Source *source, const char *name);
