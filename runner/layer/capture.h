// runner/layer/capture.h: records a call with its stack, its arguments and what they point to.
#pragma once

#include "runner/layer/pointee.h"

#include <stdint.h>

// Every parameter of the API is an integer or a pointer, and fits one of these.
typedef uintptr_t ArgWord;

static inline void *word_pointer(ArgWord word) {
    return (void *)word; // NOLINT(performance-no-int-to-ptr)
}

typedef struct {
    Pointee pointee;
    int position, count_position; // The second is -1 where the length is fixed.
} PointerPlan;

// What to record of one function, worked out once.
typedef struct {
    const ApiCall *call;
    unsigned param_count, pointer_count;
    uint16_t number; // Its place in api_all.
    PointerPlan pointers[API_MAX_PARAMS];
} CapturePlan;

CapturePlan capture_plan(uint16_t number);
void capture_call(const CapturePlan *plan, const ArgWord *args);
void capture_return(int32_t status, ArgWord value, ArgWord event);
