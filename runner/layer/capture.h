// runner/layer/capture.h: records a call with its stack, its arguments and what they point to.
#pragma once

#include "runner/layer/contents.h"

#include <stdint.h>

// Every parameter of the API is an integer or a pointer, and fits one of these.
typedef uintptr_t Word;

static inline void *word_pointer(Word word) {
    return (void *)word; // NOLINT(performance-no-int-to-ptr)
}

// `index` is the call's place in api_all.
void capture_call(const ApiCall *call, unsigned index, const Word *args);
void capture_return(int32_t status, Word value, Word event);
