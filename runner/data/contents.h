// runner/data/contents.h: the numbers that go into buffers and arguments, for elements of any type.
#pragma once

#include "analyzer/ir/ir.h"

typedef enum { SIGNS_MIXED, SIGNS_NEGATIVE, SIGNS_POSITIVE, SIGNS_COUNT } Signs;

typedef struct {
    uint64_t seed;
    unsigned stream; // Buffers with different streams get unrelated values.
    Signs signs;
    // Both ends are included. With no types, values are small, never zero, and their sum does not overflow.
    const Type *low_type, *high_type;
    Scalar low, high;
} RandomSpec;

// Gives whether other `signs` would give other values.
bool contents_fill_random(const Type *element, uint64_t count, const RandomSpec *spec, uint8_t *bytes);

// Counts from 0, through the lanes of vectors and the fields of structs.
void contents_fill_iota(const Type *element, uint64_t count, uint8_t *bytes);

// One value that suits most uses: small, positive, and different for each `variant`.
void contents_fill_plain(const Type *type, unsigned variant, uint8_t *bytes);

// Fills memory that a kernel should write, or should not touch. As any type, it is no likely result.
enum { POISON_BYTE = 0xDB };
bool contents_are_poison(const uint8_t *bytes, uint64_t size);
