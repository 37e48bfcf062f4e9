// analyzer/kernel/witness/data.h: the contents that a run gives to buffers and images.
// They depend on the place alone, so every work-item and every run of one kind sees the same.
#pragma once

#include "analyzer/kernel/witness/value.h"

typedef enum {
    DATA_VARIED, // Small and positive, so that loops are short and neighbours differ.
    DATA_ONES,   // All equal, so that indices collide.
    DATA_WIDE,   // Both signs and a large range, so that tests go both ways.
    DATA_ZEROS,
    DATA_KIND_COUNT,
} DataKind;

// `type` is a number type.
Scalar data_choose(DataKind kind, const Type *type, uint64_t place);
