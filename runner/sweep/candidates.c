#include "runner/sweep/candidates.h"

#include "analyzer/ir/eval.h"

#include <math.h>

// Every integer this near to the variable's value, or to a threshold, is tried.
enum { WINDOW = 1024, THRESHOLD_WINDOW = 64, MAX_THRESHOLDS = 24 };
static const double largest_threshold = 0x1p52;

// The distinct values of the parts of the conditions: `5000`, `64`, `2 * m`. Gives their number.
static unsigned find_thresholds(const LaunchConflict *conflict, double thresholds[MAX_THRESHOLDS]) {
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < conflict->conditions->len; i++) {
        const LaunchCondition *condition = conflict->conditions->pdata[i];
        launch_subexpression_values(condition->expr, conflict->problem->launch, numbers);
    }
    unsigned count = 0;
    for (unsigned i = 0; i < numbers->len && count < MAX_THRESHOLDS; i++) {
        const double number = g_array_index(numbers, double, i);
        bool is_new = fabs(number) < largest_threshold;
        for (unsigned j = 0; j < count; j++)
            is_new &= thresholds[j] != number;
        if (is_new)
            thresholds[count++] = number;
    }
    return count;
}

static void add_range(GArray *values, int64_t first, int64_t last) {
    for (Scalar value = {.i = first}; value.i <= last; value.i++)
        g_array_append_val(values, value);
}

// The multiples of each threshold on either side of `start`.
static void add_multiples(GArray *values, const double *thresholds, unsigned count, int64_t start) {
    for (unsigned i = 0; i < count; i++) {
        const int64_t step = (int64_t)thresholds[i];
        if (step <= 1)
            continue;
        const int64_t below = start / step * step;
        add_range(values, below - step, below - step);
        add_range(values, below, below + 1);
        add_range(values, below + step, below + step + 1);
    }
}

static int by_preference(const void *a, const void *b, void *wanted) {
    const int64_t x = ((const Scalar *)a)->i, y = ((const Scalar *)b)->i, from = *(const int64_t *)wanted;
    if ((x >= from) != (y >= from))
        return x >= from ? -1 : 1;
    return x >= from ? (x > y) - (x < y) : (x < y) - (x > y);
}

void candidates_for_integer(const LaunchConflict *conflict, GArray *values) {
    double thresholds[MAX_THRESHOLDS];
    const unsigned count = find_thresholds(conflict, thresholds);
    int64_t wanted = conflict->value.i;

    g_autoptr(GArray) near = g_array_new(false, false, sizeof(Scalar));
    add_range(near, MAX(wanted - WINDOW, -THRESHOLD_WINDOW), wanted + WINDOW);
    add_multiples(near, thresholds, count, wanted);
    for (unsigned i = 0; i < count; i++) {
        const int64_t threshold = (int64_t)thresholds[i];
        add_range(near, threshold - THRESHOLD_WINDOW, threshold + THRESHOLD_WINDOW);
        add_multiples(near, thresholds, count, threshold);
    }
    for (int64_t power = 1; power <= INT32_MAX / 2; power *= 2)
        add_range(near, power, power);

    g_array_sort_with_data(near, by_preference, &wanted);
    for (unsigned i = 0; i < near->len; i++)
        if (i == 0 || g_array_index(near, Scalar, i).i != g_array_index(near, Scalar, i - 1).i)
            g_array_append_val(values, g_array_index(near, Scalar, i));
}

// Trees need a power of two, so `get_local_size(0) < 64` gives 32 and not 63.
void candidates_for_local_size(const LaunchConflict *conflict, GArray *values) {
    const int64_t nearest = (int64_t)1 << g_bit_nth_msf((gulong)conflict->value.i, -1);
    for (int64_t power = nearest; power > 1; power /= 2)
        add_range(values, power, power);
    for (int64_t power = 2 * nearest; power <= WINDOW; power *= 2)
        add_range(values, power, power);
    candidates_for_integer(conflict, values);
}

static void add_real(GArray *values, const Type *type, double number) {
    const Scalar value = scalar_normalize(type, (Scalar){.f = number});
    g_array_append_val(values, value);
}

void candidates_for_real(const LaunchConflict *conflict, GArray *values) {
    double thresholds[MAX_THRESHOLDS];
    const unsigned count = find_thresholds(conflict, thresholds);
    for (unsigned i = 0; i < count; i++)
        for (unsigned j = 0; j < i; j++)
            add_real(values, conflict->variable->type, (thresholds[i] + thresholds[j]) / 2);
    for (unsigned i = 0; i < count; i++) {
        const double threshold = thresholds[i];
        const double near[] = {threshold * 0.75, threshold * 1.25, threshold + 0.75, threshold - 0.75,
                               threshold};
        for (size_t j = 0; j < G_N_ELEMENTS(near); j++)
            add_real(values, conflict->variable->type, near[j]);
    }
}
