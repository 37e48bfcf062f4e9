// runner/data/sizes.h: arithmetic on sizes that users give.
// One that overflows stays at UINT64_MAX, which is beyond every limit.
#pragma once

#include "analyzer/ir/launch_spec.h"

static inline uint64_t size_times(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t size_plus(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

// The product of a size in each dimension.
static inline uint64_t size_volume(const uint64_t sizes[MAX_DIMENSIONS]) {
    return size_times(size_times(sizes[0], sizes[1]), sizes[2]);
}
