// analyzer/ir/eval_builtin.c: one lane of a pure built-in function.
// The switches have a default, since few of BuiltinOp's many values belong to any one of them.
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Holds any sum of 64-bit integers, and any product of signed ones.
__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static const Type *argument_type(const Expr *call, unsigned index) {
    return type_lane(call->builtin.args[index]->type);
}

static Wide widen(const Type *type, Scalar value) {
    return type->is_signed ? (Wide)value.i : (Wide)value.u;
}

static Wide saturate(const Type *type, Wide value) {
    return CLAMP(value, (Wide)scalar_lowest(type).i, (Wide)scalar_highest(type).u);
}

static uint64_t bits_of(const Type *type, Scalar value) {
    uint64_t bits = 0;
    scalar_store(type, value, &bits);
    return bits;
}

static bool has_top_bit(const Type *type, Scalar value) {
    return bits_of(type, value) >> (8 * type->size - 1);
}

// The neighbour of `value` in its own precision.
static double next_after(const Type *type, double value, double towards) {
    if (isnan(value) || isnan(towards) || value == towards)
        return isnan(value) ? value : towards;
    const double start = value == 0 ? copysign(0, towards) : value;
    uint64_t bits = bits_of(type, (Scalar){.f = start});
    bits += value == 0 || (towards > value) == (value > 0) ? 1 : -1;
    return scalar_load(type, &bits).f;
}

// A value that was rounded to the nearest, as the mode (the `z` of `_rtz`) would have rounded it.
static double redirect_rounding(const Type *type, double nearest, long double exact, char mode) {
    if ((mode == 'n' || (mode == 'z' && exact > 0)) && nearest > exact)
        return next_after(type, nearest, -INFINITY);
    if ((mode == 'p' || (mode == 'z' && exact < 0)) && nearest < exact)
        return next_after(type, nearest, INFINITY);
    return nearest;
}

static Scalar convert(const Expr *call, Scalar value) {
    const Type *from = argument_type(call, 0), *to = type_lane(call->type);
    const char *suffix = strstr(call->builtin.name, "_rt");
    const char mode = *(suffix ? suffix + strlen("_rt") : "");

    if (to->kind == TYPE_FLOAT) {
        const long double exact = from->kind == TYPE_FLOAT ? value.f : (long double)widen(from, value);
        return (Scalar){.f = redirect_rounding(to, eval_convert(from, to, value).f, exact, mode)};
    }
    if (from->kind == TYPE_FLOAT && mode && mode != 'z')
        value.f = mode == 'e' ? rint(value.f) : mode == 'p' ? ceil(value.f) : floor(value.f);
    if (from->kind != TYPE_FLOAT && strstr(call->builtin.name, "_sat"))
        return (Scalar){.u = (uint64_t)saturate(to, widen(from, value))};
    return eval_convert(from, to, value);
}

static Wide high_product(const Type *type, Wide a, Wide b) {
    const unsigned width = 8 * (unsigned)type->size;
    return type->is_signed ? a * b >> width : (Wide)((UnsignedWide)a * (UnsignedWide)b >> width);
}

static Wide saturated_mad(const Type *type, Wide a, Wide b, Wide c) {
    Wide sum;
    if (__builtin_mul_overflow(a, b, &sum) || __builtin_add_overflow(sum, c, &sum))
        return scalar_highest(type).u; // Only ulongs get here.
    return saturate(type, sum);
}

static uint64_t rotate_left(uint64_t bits, unsigned width, uint64_t count) {
    count %= width;
    return count ? bits << count | bits >> (width - count) : bits;
}

static bool integer_function(const Expr *call, const Scalar *args, Scalar *result) {
    const Type *type = argument_type(call, 0);
    const unsigned width = 8 * (unsigned)type->size;
    const uint64_t bits = bits_of(type, args[0]);
    const Wide a = widen(type, args[0]);
    const Wide b = call->builtin.count > 1 ? widen(argument_type(call, 1), args[1]) : 0;
    const Wide c = call->builtin.count > 2 ? widen(argument_type(call, 2), args[2]) : 0;
    Wide value;
    // clang-format off
    switch (call->builtin.builtin->op) {
    case OP_MIN:      value = MIN(a, b);                                            break;
    case OP_MAX:      value = MAX(a, b);                                            break;
    case OP_CLAMP:    value = MIN(MAX(a, b), c);                                    break;
    case OP_ABS:      value = ABS(a);                                               break;
    case OP_ABS_DIFF: value = ABS(a - b);                                           break;
    case OP_MUL:
    case OP_MAD:      value = (uint64_t)a * (uint64_t)b + c;                        break;
    case OP_MUL_HI:
    case OP_MAD_HI:   value = high_product(type, a, b) + c;                         break;
    case OP_MAD_SAT:  value = saturated_mad(type, a, b, c);                         break;
    case OP_HADD:     value = (a + b) >> 1;                                         break;
    case OP_RHADD:    value = (a + b + 1) >> 1;                                     break;
    case OP_ADD_SAT:  value = saturate(type, a + b);                                break;
    case OP_SUB_SAT:  value = saturate(type, a - b);                                break;
    case OP_UPSAMPLE: value = (Wide)((UnsignedWide)bits << width) | b;              break;
    case OP_ROTATE:   value = rotate_left(bits, width, (uint64_t)b);                break;
    case OP_CLZ:      value = bits ? __builtin_clzll(bits) - (64 - width) : width;  break;
    case OP_CTZ:      value = bits ? (unsigned)__builtin_ctzll(bits) : width;       break;
    case OP_POPCOUNT: value = __builtin_popcountll(bits);                           break;
    case OP_ANY:
    case OP_ALL:      value = has_top_bit(type, args[0]);                           break;
    default:          return false;
    }
    // clang-format on
    *result = scalar_normalize(type_lane(call->type), (Scalar){.u = (uint64_t)value});
    return type_is_integer(type_lane(call->type));
}

static double smoothstep(double low, double high, double x) {
    const double t = fmin(fmax((x - low) / (high - low), 0), 1);
    return t * t * (3 - 2 * t);
}

static bool is_normal(const Type *type, double value) {
    enum { HALF_MIN_EXP = -13 };
    const int lowest_exponent = type->size == sizeof(double)  ? DBL_MIN_EXP
                                : type->size == sizeof(float) ? FLT_MIN_EXP
                                                              : HALF_MIN_EXP;
    return isfinite(value) && fabs(value) >= ldexp(0.5, lowest_exponent);
}

bool eval_real_builtin(const Expr *call, const double *args, double *result) {
    const Builtin *builtin = call->builtin.builtin;
    const unsigned count = call->builtin.count;
    const double x = args[0], y = count > 1 ? args[1] : 0, z = count > 2 ? args[2] : 0;
    if (builtin->unary || builtin->binary) {
        *result = builtin->unary ? builtin->unary(x) : builtin->binary(x, y);
        return true;
    }
    // clang-format off
    switch (builtin->op) {
    case OP_MIN:        *result = fmin(x, y);                               return true;
    case OP_MAX:        *result = fmax(x, y);                               return true;
    case OP_CLAMP:      *result = fmin(fmax(x, y), z);                      return true;
    case OP_MAD:        *result = fma(x, y, z);                             return true;
    case OP_MIX:        *result = x + (y - x) * z;                          return true;
    case OP_SMOOTHSTEP: *result = smoothstep(x, y, z);                      return true;
    case OP_NEXT_AFTER: *result = next_after(argument_type(call, 0), x, y); return true;
    case OP_IS_NORMAL:  *result = is_normal(argument_type(call, 0), x);     return true;
    default:            return false;
    }
    // clang-format on
}

static bool float_function(const Expr *call, const Scalar *args, Scalar *result) {
    const Type *real = type_float(sizeof(double));
    double values[MAX_PURE_ARGUMENTS] = {0};
    for (unsigned i = 0; i < call->builtin.count; i++)
        values[i] = eval_convert(argument_type(call, i), real, args[i]).f;

    Scalar exact;
    if (!eval_real_builtin(call, values, &exact.f))
        return false;
    if ((call->builtin.builtin->flags & BUILTIN_IS_TEST) && call->type->kind == TYPE_VECTOR)
        exact.f = -exact.f;
    *result = eval_convert(real, type_lane(call->type), exact);
    return true;
}

static Scalar select_lane(const Expr *call, const Scalar *args) {
    const bool is_vector = call->type->kind == TYPE_VECTOR;
    return (is_vector ? has_top_bit(argument_type(call, 2), args[2]) : args[2].u != 0) ? args[1] : args[0];
}

static Scalar select_bits(const Type *type, const Scalar *args) {
    const uint64_t mask = bits_of(type, args[2]);
    const uint64_t bits = (bits_of(type, args[0]) & ~mask) | (bits_of(type, args[1]) & mask);
    return scalar_load(type, &bits);
}

bool eval_builtin(const Expr *call, const Scalar *args, Scalar *result) {
    const Builtin *builtin = call->builtin.builtin;
    const unsigned count = call->builtin.count;
    if (builtin->kind != BUILTIN_PURE || count == 0 || count > MAX_PURE_ARGUMENTS ||
        !type_is_number(argument_type(call, 0)) || !type_is_number(type_lane(call->type)))
        return false;

    if (builtin->op == OP_CONVERT)
        *result = convert(call, args[0]);
    else if (builtin->op == OP_SELECT && count == 3)
        *result = select_lane(call, args);
    else if (builtin->op == OP_BITSELECT && count == 3)
        *result = select_bits(argument_type(call, 0), args);
    else if (argument_type(call, 0)->kind == TYPE_FLOAT)
        return float_function(call, args, result);
    else
        return integer_function(call, args, result);
    return true;
}
