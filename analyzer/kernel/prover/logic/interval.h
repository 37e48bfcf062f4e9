// analyzer/kernel/prover/logic/interval.h: intervals of mathematical integers.
// An end at INT64_MIN or INT64_MAX is open, and a result that overflows opens its end.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t low, high;
} Interval;

#define INTERVAL_ALL ((Interval){INT64_MIN, INT64_MAX})
#define INTERVAL_FROM(start) ((Interval){(start), INT64_MAX})

Interval interval_add(Interval a, Interval b);
Interval interval_mul(Interval a, Interval b);
Interval interval_join(Interval a, Interval b);
Interval interval_meet(Interval a, Interval b);
bool interval_within(Interval inner, Interval outer);
// Whether it holds at most `count` values.
bool interval_is_narrow(Interval range, int64_t count);

int64_t floor_div(int64_t dividend, int64_t divisor);
int64_t greatest_common_divisor(int64_t a, int64_t b);
// -1 unless `value` is a power of two.
int exact_log2(int64_t value);
