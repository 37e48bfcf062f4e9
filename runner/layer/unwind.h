// runner/layer/unwind.h: takes the stack of the calling thread, quickly enough for every call of a tight
// loop.
#pragma once

#include "runner/layer/recording.h"

#include <stddef.h>

typedef struct {
    size_t count;
    void *addresses[MAX_FRAMES]; // Return addresses, innermost first.
} Backtrace;

// The result is `spare`, or else is valid until this thread asks again.
const Backtrace *unwind_stack(Backtrace *spare);
