// analyzer/kernel/prover/logic/digits.h: the uniqueness of mixed-radix numbers, which is how tensors are laid
// out. Where two addresses meet, their difference `inner + stride * digit + ...` is all but zero. If each
// stride passes all that the axes within it can add up to, then every digit is zero. Those equations are free
// of the strides, and so are far easier than the sum. It is the delinearisation of dependence analysis, with
// strides that need not be products of the extents.
#pragma once

#include "analyzer/kernel/prover/logic/cond.h"

// The ways to tell strides from digits.
typedef enum {
    READING_PLAIN,    // An argument that multiplies an id is a stride.
    READING_SHIFTS,   // So is one that stands alone, such as `n` between `a[i]` and `a[i + n]`.
    READING_GUARDED,  // What a guard bounds as a whole, such as `tile * size + x`, is first one digit.
    READING_IN_GROUP, // As the first, but a local id is bounded by its group, and not by a guard on a global
                      // id.
    READING_TAILS, // An axis is walked in blocks, of which the last may be short: `4 * y` is the digit, and a
                   // test against a stride bounds it.
    READING_COUNT
} DigitReading;

// Whether `cond` has no solution. A side condition is worth only a short search.
typedef bool (*Refutes)(const Cond *cond, bool is_side_condition, void *data);

// Whether the first such sum among the conjuncts of `cond` leads to a refutation, in some order of its axes.
bool digits_refute(Logic *logic, const Cond *cond, Refutes refutes, void *data);

// What that asks of the strides and `cond` does not imply, as a conjunction. The axes are in the order that
// asks least, and else in the likeliest. NULL if there is no such sum, or no order will do.
const Cond *digits_room(Logic *logic, const Cond *cond, DigitReading reading, Refutes refutes, void *data);
