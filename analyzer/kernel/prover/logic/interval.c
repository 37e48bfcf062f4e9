#include "analyzer/kernel/prover/logic/interval.h"

#include <glib.h>

static bool is_open(int64_t end) {
    return end == INT64_MIN || end == INT64_MAX;
}

static int64_t add_ends(int64_t a, int64_t b, int64_t open) {
    int64_t sum = 0;
    return is_open(a) || is_open(b) || __builtin_add_overflow(a, b, &sum) ? open : sum;
}

Interval interval_add(Interval a, Interval b) {
    return (Interval){add_ends(a.low, b.low, INT64_MIN), add_ends(a.high, b.high, INT64_MAX)};
}

static int64_t multiply_ends(int64_t a, int64_t b) {
    int64_t product = 0;
    if (a == 0 || b == 0)
        return 0;
    if (is_open(a) || is_open(b) || __builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? INT64_MAX : INT64_MIN;
    return product;
}

Interval interval_mul(Interval a, Interval b) {
    const int64_t corners[] = {multiply_ends(a.low, b.low), multiply_ends(a.low, b.high),
                               multiply_ends(a.high, b.low), multiply_ends(a.high, b.high)};
    Interval result = {INT64_MAX - 1, INT64_MIN + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++)
        result = interval_join(result, (Interval){corners[i], corners[i]});
    return result;
}

Interval interval_join(Interval a, Interval b) {
    return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

Interval interval_meet(Interval a, Interval b) {
    return (Interval){MAX(a.low, b.low), MIN(a.high, b.high)};
}

bool interval_within(Interval inner, Interval outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

bool interval_is_narrow(Interval range, int64_t count) {
    return !is_open(range.low) && !is_open(range.high) &&
           (uint64_t)range.high - (uint64_t)range.low < (uint64_t)count;
}

int64_t floor_div(int64_t dividend, int64_t divisor) {
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return ABS(a);
}

int exact_log2(int64_t value) {
    return value > 0 && (value & (value - 1)) == 0 ? __builtin_ctzll((uint64_t)value) : -1;
}
