// runner/footprint/range.h: the numbers that an expression may have, as an interval; exact where it is a
// single one.
#pragma once

#include "analyzer/ir/ir.h"

// Doubles hold every integer that an index could be. A pointer's range is of bytes into its buffer.
typedef struct {
    double low, high;
    const Variable *buffer; // The kernel's parameter that a pointer comes from, or NULL.
} Range;

static inline Range range_point(double value) {
    return (Range){value, value, NULL};
}

static inline bool range_is_point(Range range) {
    return range.low == range.high;
}

static inline bool range_may_be_true(Range range) {
    return range.buffer || range.low != 0 || range.high != 0;
}

static inline bool range_may_be_false(Range range) {
    return !range.buffer && range.low <= 0 && range.high >= 0;
}

// Any value of the type.
Range range_any(const Type *type);
Range range_of(const Type *type, Scalar value);
Range range_join(Range a, Range b);
Range range_convert(const Type *from, const Type *to, Range value);

// `type` is that of the (left) operand, and may be a pointer.
Range range_unary(UnaryOp op, const Type *type, Range operand);
Range range_binary(BinaryOp op, const Type *type, Range lhs, Range rhs);
// A call of kind BUILTIN_PURE with at most MAX_PURE_ARGUMENTS.
Range range_builtin(const Expr *call, const Range *args);

// The part of an integer `value` for which `value op bound` can hold.
Range range_narrow(Range value, BinaryOp op, Range bound);
