// runner/live/operands.h: reads a record, and makes a call's operands from it.
#pragma once

#include "analyzer/host/model.h"

typedef struct {
    const uint8_t *at, *end;
} Reading;

typedef struct {
    const uint8_t *bytes; // NULL if the record ends before it.
    size_t size;
} Blob;

// 0 past the end.
uint64_t reading_word(Reading *reading);
Blob reading_blob(Reading *reading);

// Holds the operands of one call at a time.
typedef struct Operands Operands;

Operands *operands_new(Arena *arena, const HostModel *model);
// `reading` stands at the arguments. The result points into it, and is valid until the next call.
const Operand *operands_read(Operands *operands, const ApiCall *call, Reading *reading);
