#include "runner/sweep/solve.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"

#include <math.h>
#include <string.h>

// Every integer this near to a starting point is tried.
enum { WINDOW = 1024, ANCHOR_WINDOW = 64, MAX_ANCHORS = 24 };
static const double largest_anchor = 0x1p52;

typedef struct {
    Space *space;
    Scalar *setting;
    unsigned knob;
    KnobSet settled;             // With the knob itself.
    double anchors[MAX_ANCHORS]; // The values of the parts of the conditions: `5000`, `64`, `2 * m`.
    unsigned anchor_count;
} Search;

static bool is_relevant(const Search *search, const Condition *condition) {
    return (condition->knobs >> search->knob & 1) && !(condition->knobs & ~search->settled);
}

static bool try_value(Search *search, Scalar value) {
    search->setting[search->knob] = value;
    space_apply(search->space, search->setting);
    for (unsigned i = 0; i < search->space->conditions->len; i++) {
        const Condition *condition = space_condition(search->space, i);
        if (is_relevant(search, condition) && !space_holds(search->space, condition))
            return false;
    }
    return true;
}

static bool try_integer(Search *search, int64_t value) {
    const Knob *knob = space_knob(search->space, search->knob);
    const bool is_size = knob->kind != KNOB_INTEGER;
    const bool fits = scalar_normalize(knob->type, (Scalar){.i = value}).i == value &&
                      (value > 0 || (!is_size && (value == 0 || knob->type->is_signed)));
    return fits && try_value(search, (Scalar){.i = value});
}

static bool note_anchor(const Expr *expr, void *data) {
    Search *search = data;
    Scalar value;
    if (!type_is_number(expr->type) || !eval_in_launch(expr, &search->space->launch, &value))
        return true;
    const double anchor = eval_convert(expr->type, type_float(8), value).f;
    bool is_new = fabs(anchor) < largest_anchor && search->anchor_count < MAX_ANCHORS;
    for (unsigned i = 0; i < search->anchor_count; i++)
        is_new &= search->anchors[i] != anchor;
    if (is_new)
        search->anchors[search->anchor_count++] = anchor;
    return true;
}

static void find_anchors(Search *search) {
    for (unsigned i = 0; i < search->space->conditions->len; i++)
        if (is_relevant(search, space_condition(search->space, i)))
            walk_expr(space_condition(search->space, i)->expr,
                      &(Visitor){.expr = note_anchor, .data = search});
}

static void add_range(GArray *values, int64_t first, int64_t last) {
    for (int64_t value = first; value <= last; value++)
        g_array_append_val(values, value);
}

// The multiples of each anchor on either side of `start`.
static void add_multiples(const Search *search, GArray *values, int64_t start) {
    for (unsigned i = 0; i < search->anchor_count; i++) {
        const int64_t step = (int64_t)search->anchors[i];
        if (step <= 1)
            continue;
        const int64_t below = start / step * step;
        add_range(values, below - step, below - step);
        add_range(values, below, below + 1);
        add_range(values, below + step, below + step + 1);
    }
}

// Upwards from the target first, then downwards.
static int by_preference(const void *a, const void *b, void *target) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b, from = *(const int64_t *)target;
    if ((x >= from) != (y >= from))
        return x >= from ? -1 : 1;
    return x >= from ? (x > y) - (x < y) : (x < y) - (x > y);
}

static bool search_integer(Search *search, int64_t target) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(int64_t));
    add_range(values, MAX(target - WINDOW, -ANCHOR_WINDOW), target + WINDOW);
    add_multiples(search, values, target);
    for (unsigned i = 0; i < search->anchor_count; i++) {
        const int64_t anchor = (int64_t)search->anchors[i];
        add_range(values, anchor - ANCHOR_WINDOW, anchor + ANCHOR_WINDOW);
        add_multiples(search, values, anchor);
    }
    for (int64_t power = 1; power <= INT32_MAX / 2; power *= 2)
        add_range(values, power, power);
    g_array_sort_with_data(values, by_preference, &target);

    for (unsigned i = 0; i < values->len; i++) {
        const int64_t value = g_array_index(values, int64_t, i);
        if ((i == 0 || value != g_array_index(values, int64_t, i - 1)) && try_integer(search, value))
            return true;
    }
    return false;
}

// Trees need a power of two, so `get_local_size(0) < 64` gives 32 and not 63.
static bool search_power_of_two(Search *search, int64_t target) {
    const int64_t nearest = (int64_t)1 << g_bit_nth_msf((gulong)target, -1);
    for (int64_t power = nearest; power > 1; power /= 2)
        if (try_integer(search, power))
            return true;
    for (int64_t power = 2 * nearest; power <= WINDOW; power *= 2)
        if (try_integer(search, power))
            return true;
    return false;
}

static bool try_real(Search *search, double value) {
    const Type *type = space_knob(search->space, search->knob)->type;
    return try_value(search, scalar_normalize(type, (Scalar){.f = value}));
}

static bool search_real(Search *search) {
    for (unsigned i = 0; i < search->anchor_count; i++) {
        const double anchor = search->anchors[i];
        for (unsigned j = 0; j < i; j++)
            if (try_real(search, (anchor + search->anchors[j]) / 2))
                return true;
    }
    for (unsigned i = 0; i < search->anchor_count; i++) {
        const double anchor = search->anchors[i];
        const double near[] = {anchor * 0.75, anchor * 1.25, anchor + 0.75, anchor - 0.75, anchor};
        for (size_t j = 0; j < G_N_ELEMENTS(near); j++)
            if (try_real(search, near[j]))
                return true;
    }
    return false;
}

bool solve_knob(Space *space, Scalar *setting, unsigned knob, KnobSet settled) {
    Search search = {
        .space = space, .setting = setting, .knob = knob, .settled = settled | (KnobSet)1 << knob};
    const KnobKind kind = space_knob(space, knob)->kind;
    const Scalar target = setting[knob];
    space_apply(space, setting);
    find_anchors(&search);

    const bool found = kind == KNOB_REAL
                           ? try_value(&search, target) || search_real(&search)
                           : try_integer(&search, target.i) ||
                                 (kind == KNOB_LOCAL_SIZE && search_power_of_two(&search, target.i)) ||
                                 search_integer(&search, target.i);
    if (!found)
        setting[knob] = target;
    return found;
}

const Condition *broken_condition(Space *space, const Scalar *setting) {
    space_apply(space, setting);
    for (unsigned i = 0; i < space->conditions->len; i++)
        if (!space_holds(space, space_condition(space, i)))
            return space_condition(space, i);
    return NULL;
}

// Sets each knob in turn, with `last` at the end. Later knobs give way to earlier ones.
static bool solve_in_order(Space *space, Scalar *setting, unsigned last) {
    KnobSet settled = 0;
    for (unsigned k = 0; k < space->knobs->len; k++) {
        if (k == last)
            continue;
        if (!solve_knob(space, setting, k, settled))
            return false;
        settled |= (KnobSet)1 << k;
    }
    return solve_knob(space, setting, last, settled) && !broken_condition(space, setting);
}

bool solve_setting(Space *space, Scalar *setting) {
    if (!broken_condition(space, setting))
        return true;
    // `m == 2 * n` is met by moving `m`, and seldom by moving `n`, so each knob has a turn at giving way.
    const unsigned count = space->knobs->len;
    for (unsigned last = count; last-- > 0;) {
        Scalar attempt[MAX_KNOBS];
        memcpy(attempt, setting, count * sizeof(Scalar));
        if (solve_in_order(space, attempt, last)) {
            memcpy(setting, attempt, count * sizeof(Scalar));
            return true;
        }
    }
    return false;
}
