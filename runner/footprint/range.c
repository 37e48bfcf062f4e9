#include "runner/footprint/range.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"

#include <math.h>

static const double largest_exact = 0x1p53;

Range range_any(const Type *type) {
    if (!type_is_integer(type))
        return (Range){-INFINITY, INFINITY, NULL};
    return (Range){(double)scalar_lowest(type).i, (double)scalar_highest(type).u, NULL};
}

// What passes the ends of its type wraps, and may then be anything.
static Range fit(const Type *type, double low, double high) {
    const Range any = range_any(type);
    const bool fits = low >= fmax(any.low, -largest_exact) && high <= fmin(any.high, largest_exact);
    return fits ? (Range){low, high, NULL} : any;
}

Range range_of(const Type *type, Scalar value) {
    const double number = type_is_number(type) ? eval_convert(type, type_float(8), value).f : NAN;
    return fit(type, number, number);
}

static Scalar scalar_of(const Type *type, Range point) {
    return type->kind == TYPE_FLOAT ? (Scalar){.f = point.low} : (Scalar){.i = (int64_t)point.low};
}

Range range_join(Range a, Range b) {
    return (Range){fmin(a.low, b.low), fmax(a.high, b.high), a.buffer ? a.buffer : b.buffer};
}

Range range_convert(const Type *from, const Type *to, Range value) {
    if (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER)
        return value;
    if (!type_is_number(from) || !type_is_number(to))
        return range_any(to);
    if (range_is_point(value))
        return range_of(to, eval_convert(from, to, scalar_of(from, value)));
    return from->kind == TYPE_FLOAT || to->kind == TYPE_FLOAT ? range_any(to)
                                                              : fit(to, value.low, value.high);
}

static Range truth(bool may_be_true, bool may_be_false) {
    return (Range){!may_be_false, may_be_true, NULL};
}

Range range_unary(UnaryOp op, const Type *type, Range operand) {
    if (type->kind == TYPE_VECTOR)
        return range_any(type);
    if (op == UNARY_NOT)
        return truth(range_may_be_false(operand), range_may_be_true(operand));
    if (range_is_point(operand))
        return range_of(type, eval_unary(op, type, scalar_of(type, operand)));
    return op == UNARY_NEGATE ? fit(type, -operand.high, -operand.low) : range_any(type);
}

static Range compare(BinaryOp op, Range a, Range b) {
    const bool may_be_equal = a.low <= b.high && b.low <= a.high;
    const bool may_differ = !range_is_point(a) || !range_is_point(b) || a.low != b.low;
    if (op == BINARY_EQ || op == BINARY_NE)
        return op == BINARY_EQ ? truth(may_be_equal, may_differ) : truth(may_differ, may_be_equal);
    if (op == BINARY_GT || op == BINARY_GE)
        return compare(op == BINARY_GT ? BINARY_LT : BINARY_LE, b, a);
    return op == BINARY_LT ? truth(a.low < b.high, a.high >= b.low) : truth(a.low <= b.high, a.high > b.low);
}

static Range multiply(const Type *type, Range a, Range b) {
    const double w = a.low * b.low, x = a.low * b.high, y = a.high * b.low, z = a.high * b.high;
    return fit(type, fmin(fmin(w, x), fmin(y, z)), fmax(fmax(w, x), fmax(y, z)));
}

static Range integer_binary(BinaryOp op, const Type *type, Range a, Range b) {
    const bool is_shift = op == BINARY_SHL || op == BINARY_SHR;
    if (is_shift && range_is_point(b) && b.low >= 0 && b.low < 8 * (double)type->size) {
        const double scale = exp2(op == BINARY_SHL ? b.low : -b.low);
        return fit(type, floor(a.low * scale), floor(a.high * scale));
    }
    if (op == BINARY_ADD)
        return fit(type, a.low + b.low, a.high + b.high);
    if (op == BINARY_SUB)
        return fit(type, a.low - b.high, a.high - b.low);
    if (op == BINARY_MUL)
        return multiply(type, a, b);
    if (op == BINARY_DIV && a.low >= 0 && b.low > 0)
        return fit(type, floor(a.low / b.high), floor(a.high / b.low));
    if (op == BINARY_REM && b.low > 0)
        return fit(type, a.low >= 0 ? 0 : 1 - b.high, fmax(0, fmin(a.high, b.high - 1)));
    if (op == BINARY_AND && (a.low >= 0 || b.low >= 0))
        return fit(type, 0, fmin(a.low >= 0 ? a.high : INFINITY, b.low >= 0 ? b.high : INFINITY));
    if ((op == BINARY_OR || op == BINARY_XOR) && a.low >= 0 && b.low >= 0)
        return fit(type, 0, a.high + b.high);
    return range_any(type);
}

static Range pointer_binary(BinaryOp op, const Type *type, Range pointer, Range other) {
    const double size = (double)MAX(type->element->size, 1);
    if (binary_is_comparison(op))
        return pointer.buffer && pointer.buffer == other.buffer ? compare(op, pointer, other)
                                                                : truth(true, true);
    if (op == BINARY_ADD)
        return (Range){pointer.low + other.low * size, pointer.high + other.high * size, pointer.buffer};
    if (other.buffer)
        return (Range){(pointer.low - other.high) / size, (pointer.high - other.low) / size, NULL};
    return (Range){pointer.low - other.high * size, pointer.high - other.low * size, pointer.buffer};
}

Range range_binary(BinaryOp op, const Type *type, Range lhs, Range rhs) {
    if (type->kind == TYPE_POINTER)
        return pointer_binary(op, type, lhs, rhs);
    if (!type_is_number(type))
        return range_any(type);
    if (binary_is_comparison(op))
        return compare(op, lhs, rhs);
    Scalar result;
    if (range_is_point(lhs) && range_is_point(rhs) &&
        eval_binary(op, type, scalar_of(type, lhs), scalar_of(type, rhs), &result))
        return range_of(type, result);
    return type->kind == TYPE_FLOAT ? range_any(type) : integer_binary(op, type, lhs, rhs);
}

static Range least(Range a, Range b) {
    return (Range){fmin(a.low, b.low), fmin(a.high, b.high), NULL};
}

static Range greatest(Range a, Range b) {
    return (Range){fmax(a.low, b.low), fmax(a.high, b.high), NULL};
}

static Range integer_builtin(BuiltinOp op, const Type *type, const Range *args) {
    if (op == OP_MIN || op == OP_MAX)
        return op == OP_MIN ? least(args[0], args[1]) : greatest(args[0], args[1]);
    if (op == OP_CLAMP)
        return least(greatest(args[0], args[1]), args[2]);
    if (op == OP_SELECT)
        return range_join(args[0], args[1]);
    if (op == OP_MUL)
        return multiply(type, args[0], args[1]);
    if (op == OP_MAD)
        return integer_binary(BINARY_ADD, type, multiply(type, args[0], args[1]), args[2]);
    return range_any(type);
}

Range range_builtin(const Expr *call, const Range *args) {
    if (!type_is_number(call->type))
        return range_any(call->type);
    Scalar values[MAX_PURE_ARGUMENTS] = {0}, result;
    bool is_exact = !(call->builtin.builtin->flags & BUILTIN_MIXES_LANES);
    for (unsigned i = 0; is_exact && i < call->builtin.count; i++) {
        is_exact = type_is_number(call->builtin.args[i]->type) && range_is_point(args[i]);
        values[i] = is_exact ? scalar_of(call->builtin.args[i]->type, args[i]) : (Scalar){0};
    }
    if (is_exact && eval_builtin(call, values, &result))
        return range_of(call->type, result);
    return type_is_integer(call->type) ? integer_builtin(call->builtin.builtin->op, call->type, args)
                                       : range_any(call->type);
}

Range range_narrow(Range value, BinaryOp op, Range bound) {
    if (op == BINARY_LT || op == BINARY_LE || op == BINARY_EQ)
        value.high = fmax(value.low, fmin(value.high, bound.high - (op == BINARY_LT)));
    if (op == BINARY_GT || op == BINARY_GE || op == BINARY_EQ)
        value.low = fmin(value.high, fmax(value.low, bound.low + (op == BINARY_GT)));
    return value;
}
