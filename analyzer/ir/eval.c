// analyzer/ir/eval.c: numbers in memory, conversions and operators.
#include "analyzer/ir/eval.h"

#include <math.h>
#include <string.h>

__extension__ typedef _Float16 Half;

static inline Scalar truth(bool holds) {
    return (Scalar){.u = holds};
}

static inline Scalar wrap(const Type *type, uint64_t bits) {
    switch (type->size) {
    case 4:
        return type->is_signed ? (Scalar){.i = (int32_t)bits} : (Scalar){.u = (uint32_t)bits};
    case 2:
        return type->is_signed ? (Scalar){.i = (int16_t)bits} : (Scalar){.u = (uint16_t)bits};
    case 1:
        if (type->kind == TYPE_BOOL)
            return truth(bits != 0);
        return type->is_signed ? (Scalar){.i = (int8_t)bits} : (Scalar){.u = (uint8_t)bits};
    default:
        return (Scalar){.u = bits};
    }
}

static inline Scalar round_to(const Type *type, double value) {
    if (type->size == sizeof(float))
        return (Scalar){.f = (float)value};
    return (Scalar){.f = type->size == sizeof(Half) ? (double)(Half)value : value};
}

bool scalar_is_true(const Type *type, Scalar value) {
    return type->kind == TYPE_FLOAT ? value.f != 0 : value.u != 0;
}

Scalar scalar_normalize(const Type *type, Scalar value) {
    return type->kind == TYPE_FLOAT ? round_to(type, value.f) : wrap(type, value.u);
}

// A number as memory holds it. A narrow one is the low bytes of `bits`.
typedef union {
    uint64_t bits;
    Half half;
    float single;
} NumberBits;

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

// The common sizes are spelled out so that each compiles to one move.
static inline void copy_number(void *to, const void *from, uint64_t size) {
    if (size == 4)
        memcpy(to, from, 4);
    else if (size >= 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, size);
}

Scalar scalar_load(const Type *type, const void *bytes) {
    NumberBits stored = {0};
    copy_number(&stored, bytes, type->size);
    if (type->kind != TYPE_FLOAT || type->size >= sizeof(double))
        return wrap(type, stored.bits);
    return (Scalar){.f = type->size == sizeof(float) ? (double)stored.single : (double)stored.half};
}

void scalar_store(const Type *type, Scalar value, void *bytes) {
    NumberBits stored = {.bits = value.u};
    if (type->kind == TYPE_FLOAT && type->size == sizeof(float))
        stored.single = (float)value.f;
    else if (type->kind == TYPE_FLOAT && type->size == sizeof(Half))
        stored.half = (Half)value.f;
    copy_number(bytes, &stored, type->size);
}

Scalar scalar_lowest(const Type *type) {
    return (Scalar){.u = type->is_signed ? ~scalar_highest(type).u : 0};
}

Scalar scalar_highest(const Type *type) {
    return (Scalar){.u = UINT64_MAX >> (64 - 8 * MIN(type->size, 8) + type->is_signed)};
}

// Out of range the result is the implementation's choice. GPUs saturate, and so does this.
static Scalar truncate_to(const Type *to, double value) {
    const Scalar lowest = scalar_lowest(to), highest = scalar_highest(to);
    if (isnan(value))
        return (Scalar){0};
    if (value <= (double)lowest.i)
        return lowest;
    if (value >= (double)highest.u)
        return highest;
    return to->is_signed ? (Scalar){.i = (int64_t)value} : (Scalar){.u = (uint64_t)value};
}

Scalar eval_convert(const Type *from, const Type *to, Scalar value) {
    if (from->kind == TYPE_FLOAT) {
        if (to->kind == TYPE_FLOAT)
            return round_to(to, value.f);
        return to->kind == TYPE_INT ? truncate_to(to, value.f) : truth(value.f != 0);
    }
    if (to->kind != TYPE_FLOAT)
        return wrap(to, value.u);
    if (to->size == sizeof(float)) // By way of a double, a long would be rounded twice.
        return (Scalar){.f = from->is_signed ? (float)value.i : (float)value.u};
    return round_to(to, from->is_signed ? (double)value.i : (double)value.u);
}

Scalar eval_unary(UnaryOp op, const Type *type, Scalar operand) {
    switch (op) {
    case UNARY_NEGATE:
        return type->kind == TYPE_FLOAT ? (Scalar){.f = -operand.f} : wrap(type, -operand.u);
    case UNARY_COMPLEMENT:
        return wrap(type, ~operand.u);
    case UNARY_NOT:
        return truth(!scalar_is_true(type, operand));
    }
    g_assert_not_reached();
}

// clang-format off
static bool float_binary(BinaryOp op, const Type *type, double lhs, double rhs, Scalar *result) {
    switch (op) {
    case BINARY_ADD:         *result = round_to(type, lhs + rhs);   return true;
    case BINARY_SUB:         *result = round_to(type, lhs - rhs);   return true;
    case BINARY_MUL:         *result = round_to(type, lhs * rhs);   return true;
    case BINARY_DIV:         *result = round_to(type, lhs / rhs);   return true;
    case BINARY_EQ:          *result = truth(lhs == rhs);           return true;
    case BINARY_NE:          *result = truth(lhs != rhs);           return true;
    case BINARY_LT:          *result = truth(lhs < rhs);            return true;
    case BINARY_LE:          *result = truth(lhs <= rhs);           return true;
    case BINARY_GT:          *result = truth(lhs > rhs);            return true;
    case BINARY_GE:          *result = truth(lhs >= rhs);           return true;
    case BINARY_LOGICAL_AND: *result = truth(lhs != 0 && rhs != 0); return true;
    case BINARY_LOGICAL_OR:  *result = truth(lhs != 0 || rhs != 0); return true;
    case BINARY_REM:
    case BINARY_SHL:
    case BINARY_SHR:
    case BINARY_AND:
    case BINARY_OR:
    case BINARY_XOR:
        break;
    }
    return false;
}
// clang-format on

static inline bool divide(BinaryOp op, const Type *type, Scalar lhs, Scalar rhs, Scalar *result) {
    const bool wants_quotient = op == BINARY_DIV;
    if (rhs.u == 0)
        return false;
    if (!type->is_signed)
        result->u = wants_quotient ? lhs.u / rhs.u : lhs.u % rhs.u;
    else if (rhs.i == -1) // The lowest long over -1 would trap.
        *result = wrap(type, wants_quotient ? -lhs.u : 0);
    else
        result->i = wants_quotient ? lhs.i / rhs.i : lhs.i % rhs.i;
    return true;
}

static inline bool is_less(const Type *type, Scalar a, Scalar b) {
    return type->is_signed ? a.i < b.i : a.u < b.u;
}

static inline unsigned shift_count(const Type *type, Scalar count) {
    return (unsigned)(count.u & (8 * type->size - 1) & 63);
}

static inline Scalar shift_right(const Type *type, Scalar value, unsigned count) {
    return type->is_signed ? (Scalar){.i = value.i >> count} : (Scalar){.u = value.u >> count};
}

// clang-format off
bool eval_binary(BinaryOp op, const Type *type, Scalar lhs, Scalar rhs, Scalar *result) {
    if (type->kind == TYPE_FLOAT)
        return float_binary(op, type, lhs.f, rhs.f, result);
    switch (op) {
    case BINARY_ADD:         *result = wrap(type, lhs.u + rhs.u);                      return true;
    case BINARY_SUB:         *result = wrap(type, lhs.u - rhs.u);                      return true;
    case BINARY_MUL:         *result = wrap(type, lhs.u * rhs.u);                      return true;
    case BINARY_SHL:         *result = wrap(type, lhs.u << shift_count(type, rhs));    return true;
    case BINARY_SHR:         *result = shift_right(type, lhs, shift_count(type, rhs)); return true;
    case BINARY_AND:         *result = (Scalar){.u = lhs.u & rhs.u};                   return true;
    case BINARY_OR:          *result = (Scalar){.u = lhs.u | rhs.u};                   return true;
    case BINARY_XOR:         *result = (Scalar){.u = lhs.u ^ rhs.u};                   return true;
    case BINARY_EQ:          *result = truth(lhs.u == rhs.u);                          return true;
    case BINARY_NE:          *result = truth(lhs.u != rhs.u);                          return true;
    case BINARY_LT:          *result = truth(is_less(type, lhs, rhs));                 return true;
    case BINARY_LE:          *result = truth(!is_less(type, rhs, lhs));                return true;
    case BINARY_GT:          *result = truth(is_less(type, rhs, lhs));                 return true;
    case BINARY_GE:          *result = truth(!is_less(type, lhs, rhs));                return true;
    case BINARY_LOGICAL_AND: *result = truth(lhs.u && rhs.u);                          return true;
    case BINARY_LOGICAL_OR:  *result = truth(lhs.u || rhs.u);                          return true;
    case BINARY_DIV:
    case BINARY_REM:
        return divide(op, type, lhs, rhs, result);
    }
    g_assert_not_reached();
}
// clang-format on
