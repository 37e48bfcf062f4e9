#include "runner/sweep/sweep.h"

#include "runner/sweep/solve.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LAUNCHES = 128,
    MIN_LAUNCHES = 4,      // Whatever they cost.
    WORK_BUDGET = 1 << 21, // The weights of a sweep's launches add up to no more.
    MAX_LOCAL_SIZES = 8,   // PoCL compiles the kernel again for each.
};

typedef struct {
    Scalar values[MAX_KNOBS];
    double weight; // The product of its integers, which is about the work that it makes.
} Setting;

typedef struct {
    Arena *arena;
    Space *space;
    Setting base;              // Every knob at the first value that it may have.
    unsigned swept[MAX_KNOBS]; // The knobs that take several values.
    unsigned swept_count;
    GArray *pools[MAX_KNOBS]; // For each of those, rising values, as int64_t.
    GArray *settings;         // Of Setting.
} Planner;

// The values of one knob

static int64_t prime_above(int64_t number) {
    if (number > INT32_MAX) // The search would be slow, and no launch is that large.
        return number;
    for (int64_t candidate = number + 1;; candidate++) {
        int64_t divisor = 2;
        while (divisor * divisor <= candidate && candidate % divisor != 0)
            divisor++;
        if (divisor * divisor > candidate)
            return candidate;
    }
}

static KnobSet local_size_knobs(const Space *space) {
    KnobSet knobs = 0;
    for (unsigned k = 0; k < space->knobs->len; k++)
        knobs |= (KnobSet)(space_knob(space, k)->kind == KNOB_LOCAL_SIZE) << k;
    return knobs;
}

// Adds the nearest value that the knob may have, whatever the other arguments are, and gives it.
static int64_t offer(Planner *planner, GArray *pool, unsigned knob, int64_t wanted) {
    Setting setting = planner->base;
    setting.values[knob].i = wanted;
    if (!solve_knob(planner->space, setting.values, knob, local_size_knobs(planner->space)))
        return wanted;
    const int64_t value = setting.values[knob].i;
    unsigned at = 0;
    while (at < pool->len && g_array_index(pool, int64_t, at) < value)
        at++;
    if (at == pool->len || g_array_index(pool, int64_t, at) != value)
        g_array_insert_val(pool, at, value);
    return value;
}

typedef struct {
    int64_t group;  // The group size that matters to the knob.
    int64_t stride; // The global size, if the knob has no say in it and the kernel may step by it; else 0.
} Scale;

static Scale scale_of(Planner *planner, unsigned knob) {
    Space *space = planner->space;
    space_apply(space, planner->base.values);
    unsigned d = 0;
    while (d < space->launch.dimensions && !(space_axis_knobs(space, d) >> knob & 1))
        d++;
    const bool sets_size = d < space->launch.dimensions;
    const uint64_t group = space->launch.local_size[sets_size ? d : 0];
    const int64_t usual_group = space->launch.dimensions == 1 ? 64 : 8;
    return (Scale){group > 2 && group < WORK_BUDGET ? (int64_t)group : usual_group,
                   sets_size ? 0 : (int64_t)space->launch.global_size[0]};
}

static void offer_awkward_values(Planner *planner, GArray *pool, unsigned knob) {
    const Scale scale = scale_of(planner, knob);
    const int64_t least = offer(planner, pool, knob, 1);
    // Small odd numbers; or where assumptions are tight, the first few that they allow.
    for (int64_t i = 0, value = least; i < 3; i++)
        value = offer(planner, pool, knob, value + 2 - (value == 2));

    // An edge of a group that lies above the least value, so `n > 5000` is also tried at one.
    const int64_t edge = (MAX(least, 0) / scale.group + 1) * scale.group;
    for (int64_t value = edge - 1; value <= edge + 1; value++)
        offer(planner, pool, knob, value);
    offer(planner, pool, knob, prime_above(edge + 3 * scale.group));
    if (planner->swept_count == 1)
        offer(planner, pool, knob, edge + scale.group);
    if (scale.stride > 2 * scale.group && scale.stride < WORK_BUDGET)
        offer(planner, pool, knob, prime_above(2 * scale.stride));
}

static GArray *pool_of(Planner *planner, unsigned knob) {
    static const int64_t group_counts[] = {1, 2, 3, 5};
    GArray *pool = arena_array(planner->arena, sizeof(int64_t));
    if (space_knob(planner->space, knob)->kind == KNOB_GROUPS)
        for (size_t i = 0; i < G_N_ELEMENTS(group_counts); i++)
            offer(planner, pool, knob, group_counts[i]);
    else
        offer_awkward_values(planner, pool, knob);
    if (pool->len == 0)
        g_array_append_val(pool, planner->base.values[knob].i);
    return pool;
}

// Settings of all the knobs

// `ranks` has, for each swept knob, a place in its pool.
static void add_setting(Planner *planner, const unsigned *ranks) {
    Setting setting = planner->base;
    for (unsigned i = 0; i < planner->swept_count; i++) {
        const GArray *pool = planner->pools[i];
        setting.values[planner->swept[i]].i = g_array_index(pool, int64_t, MIN(ranks[i], pool->len - 1));
    }
    if (!solve_setting(planner->space, setting.values))
        return;
    setting.weight = 1;
    for (unsigned i = 0; i < planner->swept_count; i++)
        setting.weight *= fmax(1, fabs((double)setting.values[planner->swept[i]].i));
    g_array_append_val(planner->settings, setting);
}

// Every rotation, forwards and backwards. For up to three knobs, that is every order.
static void add_orders(Planner *planner, const unsigned *ranks) {
    const unsigned count = planner->swept_count;
    for (unsigned turn = 0; turn < count; turn++) {
        unsigned forwards[MAX_KNOBS], backwards[MAX_KNOBS];
        for (unsigned i = 0; i < count; i++)
            forwards[i] = backwards[count - 1 - i] = ranks[(i + turn) % count];
        add_setting(planner, forwards);
        if (count > 2)
            add_setting(planner, backwards);
    }
}

static void add_settings(Planner *planner) {
    enum { SMALL_RANKS = 4 };
    unsigned depth = 1;
    for (unsigned i = 0; i < planner->swept_count; i++)
        depth = MAX(depth, planner->pools[i]->len);

    for (unsigned rank = 0; rank < depth; rank++) {
        unsigned equal[MAX_KNOBS] = {0}, rising[MAX_KNOBS] = {0}, one_large[MAX_KNOBS] = {0};
        for (unsigned i = 0; i < planner->swept_count; i++) {
            equal[i] = rank;
            rising[i] = (rank + i) % depth;
            one_large[i] = i == 0 ? rank : i % SMALL_RANKS;
        }
        add_setting(planner, equal);
        if (planner->swept_count > 1) {
            add_orders(planner, rising);
            add_orders(planner, one_large);
        }
    }
}

// Choosing among them

static int by_size(const void *a, const void *b) {
    const Setting *x = a, *y = b;
    if (x->weight != y->weight)
        return x->weight < y->weight ? -1 : 1;
    for (unsigned k = 0; k < MAX_KNOBS; k++)
        if (x->values[k].i != y->values[k].i)
            return x->values[k].i < y->values[k].i ? -1 : 1;
    return 0;
}

static GPtrArray *affordable_settings(Planner *planner) {
    g_array_sort(planner->settings, by_size);
    GPtrArray *kept = arena_ptr_array(planner->arena);
    double work = 0;
    for (unsigned i = 0; i < planner->settings->len; i++) {
        Setting *setting = &g_array_index(planner->settings, Setting, i);
        if (i > 0 && by_size(setting - 1, setting) == 0)
            continue;
        work += setting->weight;
        if (work > WORK_BUDGET && kept->len >= MIN_LAUNCHES)
            break;
        g_ptr_array_add(kept, setting);
    }
    return kept;
}

static Launch *copy_launch(Arena *arena, const Launch *launch) {
    Launch *copy = arena_copy(arena, launch, 1, sizeof *launch);
    copy->args = arena_copy(arena, launch->args, launch->arg_count, sizeof *launch->args);
    for (unsigned i = 0; i < copy->arg_count; i++)
        if (copy->args[i].value)
            copy->args[i].value = arena_copy(arena, copy->args[i].value, copy->args[i].size, 1);
    return copy;
}

static bool admit_local_size(GArray *known, const Launch *launch) {
    for (unsigned i = 0; i < known->len; i++)
        if (memcmp(&g_array_index(known, uint64_t, (size_t)i *MAX_DIMENSIONS), launch->local_size,
                   sizeof launch->local_size) == 0)
            return true;
    if (known->len == MAX_LOCAL_SIZES)
        return false;
    g_array_append_vals(known, launch->local_size, 1);
    return true;
}

static GPtrArray *choose_launches(Planner *planner) {
    const GPtrArray *settings = affordable_settings(planner);
    GPtrArray *launches = arena_ptr_array(planner->arena);
    GArray *local_sizes = arena_array(planner->arena, sizeof(uint64_t[MAX_DIMENSIONS]));
    const unsigned count = MIN(settings->len, MAX_LAUNCHES);
    for (unsigned i = 0; i < count; i++) {
        const Setting *setting = settings->pdata[(size_t)i * settings->len / count];
        space_apply(planner->space, setting->values);
        if (admit_local_size(local_sizes, &planner->space->launch))
            g_ptr_array_add(launches, copy_launch(planner->arena, &planner->space->launch));
    }
    return launches;
}

static void set_base(Planner *planner) {
    Space *space = planner->space;
    for (unsigned k = 0; k < space->knobs->len; k++) {
        const Knob *knob = space_knob(space, k);
        const bool is_swept = knob->kind != KNOB_REAL && knob->kind != KNOB_LOCAL_SIZE;
        planner->base.values[k] = is_swept ? (Scalar){.i = 1} : knob->usual;
        if (is_swept)
            planner->swept[planner->swept_count++] = k;
    }
    for (unsigned k = 0; k < space->knobs->len; k++)
        solve_knob(space, planner->base.values, k, local_size_knobs(space) & (((KnobSet)1 << k) - 1));
}

static Sweep sweep_space(Arena *arena, Space *space) {
    Planner planner = {.arena = arena, .space = space, .settings = arena_array(arena, sizeof(Setting))};
    set_base(&planner);
    for (unsigned i = 0; i < planner.swept_count; i++)
        planner.pools[i] = pool_of(&planner, planner.swept[i]);
    add_settings(&planner);

    Sweep sweep = {.launches = choose_launches(&planner)};
    if (sweep.launches->len == 0) {
        const Condition *broken = broken_condition(space, planner.base.values);
        sweep.problem = arena_printf(arena, "no launch was found in which %s",
                                     broken ? broken->text : "all its assumptions hold");
    }
    return sweep;
}

Sweep sweep_plan(Arena *arena, const Function *kernel) {
    const Sweep sweep = sweep_space(arena, space_new(arena, kernel, false));
    if (!sweep.problem)
        return sweep;
    const Sweep narrow = sweep_space(arena, space_new(arena, kernel, true));
    return narrow.problem ? sweep : narrow;
}
