// analyzer/kernel/prover/logic/unpacking.h: unpacking an index with `/` and `%` is one-to-one. Two indices
// that agree in `i % w`, `i / w % h` and `i / (w * h)` are equal, however those are spelled.
#pragma once

#include "analyzer/kernel/prover/logic/problem.h"

// `index % end / start`, where `start` divides `end`. With no `end`, it is `index / start`.
typedef struct {
    const Term *index, *start, *end;
    const Cond *premise; // Under which it equals the term that it was read from.
} UnpackedDigit;

// Any term is at least the whole of itself.
UnpackedDigit unpacked_digit(Logic *logic, const Term *term);

// Adds the bounds of the problem's digits, and what its equations between them say of their indices.
void add_unpacking_lemmas(Problem *problem);
