#include "analyzer/kernel/prover/trace/path.h"

#include <string.h>

struct Slots {
    unsigned references, capacity;
    const Term *values[];
};

static void own_slots(Path *path, unsigned capacity) {
    Slots *old = path->slots;
    if (old && old->references == 1 && old->capacity >= capacity)
        return;
    capacity += capacity / 2;
    path->slots = g_malloc(sizeof(Slots) + capacity * sizeof(Term *));
    path->slots->references = 1;
    path->slots->capacity = capacity;
    if (old) {
        memcpy((void *)path->slots->values, (void *)old->values, path->slot_count * sizeof(Term *));
        if (--old->references == 0)
            g_free(old);
    }
}

Path path_start(Logic *logic, bool has_sub_groups) {
    BarrierInterval *start = ARENA_NEW(logic->arena, BarrierInterval);
    start->cond = cond_true;
    Path path = {0};
    for (unsigned i = 0; i < (has_sub_groups ? INTERVAL_KINDS : FENCED_COUNT); i++)
        path.intervals[i] = start;
    own_slots(&path, 0);
    return path;
}

Path path_copy(const Path *path) {
    if (path->slots)
        path->slots->references++;
    return *path;
}

Path path_take(Path *path) {
    const Path taken = *path;
    path->slots = NULL;
    return taken;
}

void path_clear(Path *path) {
    if (path->slots && --path->slots->references == 0)
        g_free(path->slots);
    path->slots = NULL;
}

const Term *path_get(const Path *path, unsigned slot) {
    return path->slots && slot < path->slot_count ? path->slots->values[slot] : NULL;
}

void path_set(Path *path, unsigned slot, const Term *value) {
    if (!path->slots || slot >= path->slot_count || path->slots->values[slot] == value)
        return;
    own_slots(path, path->slot_count);
    path->slots->values[slot] = value;
}

void path_resize(Path *path, unsigned slot_count) {
    if (path->slots && slot_count > path->slot_count) {
        own_slots(path, slot_count);
        for (unsigned i = path->slot_count; i < slot_count; i++)
            path->slots->values[i] = NULL;
    }
    path->slot_count = slot_count;
}

const Cond *guard_all(const Guard *guard) {
    return guard ? guard->all : cond_true;
}

const Cond *guard_since(Logic *logic, const Guard *guard, const Guard *outer) {
    const Cond *cond = cond_true;
    for (; guard && guard != outer; guard = guard->outer)
        cond = cond_and(logic, guard->cond, cond);
    return cond;
}

static unsigned guard_length(const Guard *guard) {
    return guard ? guard->length : 0;
}

static const Guard *common_guard(const Guard *a, const Guard *b) {
    while (a && b && a != b) {
        if (a->length > b->length)
            a = a->outer;
        else
            b = b->outer;
    }
    return a == b ? a : NULL;
}

static const Guard *guard_add(Logic *logic, const Guard *outer, const Cond *cond) {
    if (cond == cond_true)
        return outer;
    const Guard guard = {outer, cond, cond_and(logic, guard_all(outer), cond), guard_length(outer) + 1};
    return arena_copy(logic->arena, &guard, 1, sizeof guard);
}

void path_assume(Logic *logic, Path *path, const Cond *cond) {
    if (cond == cond_false)
        path_clear(path);
    else
        path->guard = guard_add(logic, path->guard, cond);
}

const Fact *facts_add(Logic *logic, const Fact *facts, const Cond *cond, unsigned subject) {
    return cond == cond_true ? facts
                             : arena_copy(logic->arena, &(Fact){facts, cond, subject}, 1, sizeof(Fact));
}

void path_add_fact(Logic *logic, Path *path, const Cond *cond, unsigned subject) {
    path->facts = facts_add(logic, path->facts, cond, subject);
}

static const Fact *common_facts(const Fact *a, const Fact *b) {
    const Fact *x = a, *y = b;
    while (x != y) {
        x = x ? x->next : b;
        y = y ? y->next : a;
    }
    return x;
}

static bool is_same_instance(const BarrierInterval *a, const BarrierInterval *b) {
    if (a->barrier != b->barrier)
        return false;
    for (unsigned i = 0; i < a->round_count; i++)
        if (a->rounds[i] != b->rounds[i])
            return false;
    return true;
}

static const BarrierInterval *find_instance(Logic *logic, const BarrierInterval *intervals,
                                            const BarrierInterval *interval) {
    for (; intervals && !is_same_instance(intervals, interval); intervals = intervals->next)
        logic->steps++;
    return intervals;
}

const BarrierInterval *intervals_add(Logic *logic, const BarrierInterval *intervals,
                                     const BarrierInterval *interval, const Cond *when) {
    BarrierInterval added = *interval;
    added.next = intervals;
    added.cond = cond_and(logic, interval->cond, when);
    return added.cond == cond_false ? intervals : arena_copy(logic->arena, &added, 1, sizeof added);
}

// An interval on both sides keeps its own conditions only, which keeps them small.
static const BarrierInterval *merge_intervals(Logic *logic, const BarrierInterval *a, const Cond *when_a,
                                              const BarrierInterval *b, const Cond *when_b) {
    if (a == b)
        return a;
    const BarrierInterval *merged = NULL;
    for (const BarrierInterval *interval = a; interval; interval = interval->next) {
        const BarrierInterval *twin = find_instance(logic, b, interval);
        BarrierInterval either = *interval;
        if (twin)
            either.cond = cond_or(logic, interval->cond, twin->cond);
        merged = intervals_add(logic, merged, &either, twin ? cond_true : when_a);
    }
    for (const BarrierInterval *interval = b; interval; interval = interval->next) {
        const BarrierInterval *twin = find_instance(logic, a, interval);
        if (!twin || find_instance(logic, b, interval) != interval)
            merged = intervals_add(logic, merged, interval, when_b);
    }
    return merged;
}

static const PendingCopy *merge_copies(Logic *logic, const PendingCopy *a, const PendingCopy *b) {
    for (const PendingCopy *copy = a == b ? NULL : b; copy; copy = copy->next) {
        const PendingCopy *twin = a;
        while (twin &&
               (twin->site != copy->site || twin->event != copy->event || twin->fenced != copy->fenced))
            twin = twin->next;
        if (!twin)
            a = arena_copy(logic->arena, &(PendingCopy){a, copy->site, copy->event, copy->fenced}, 1,
                           sizeof(PendingCopy));
    }
    return a;
}

void path_merge(Logic *logic, Path *path, Path *other, Chooser choose, void *data) {
    if (!path_is_live(other))
        return;
    if (!path_is_live(path)) {
        *path = path_take(other);
        return;
    }
    const Guard *common = common_guard(path->guard, other->guard);
    const Cond *here = guard_since(logic, path->guard, common),
               *there = guard_since(logic, other->guard, common);
    for (unsigned i = 0; path->slots != other->slots && i < path->slot_count; i++)
        if (path_get(path, i) != path_get(other, i))
            path_set(path, i, choose(data, here, path_get(path, i), path_get(other, i)));
    for (unsigned i = 0; i < INTERVAL_KINDS; i++)
        path->intervals[i] = merge_intervals(logic, path->intervals[i], here, other->intervals[i], there);
    path->guard = guard_add(logic, common, cond_or(logic, here, there));
    path->facts = common_facts(path->facts, other->facts);
    path->pending = merge_copies(logic, path->pending, other->pending);
    path_clear(other);
}

const BarrierInterval *intervals_rewrite(Logic *logic, Rewrite *rewrite, const BarrierInterval *intervals) {
    if (!intervals)
        return NULL;
    logic->steps++;
    const Term *rounds[MAX_LOOP_DEPTH] = {NULL};
    BarrierInterval changed = *intervals;
    changed.cond = rewrite_cond(rewrite, intervals->cond);
    changed.rounds = rounds;
    for (unsigned i = 0; i < intervals->round_count; i++)
        rounds[i] = rewrite_term(rewrite, intervals->rounds[i]);
    const BarrierInterval *rest = intervals_rewrite(logic, rewrite, intervals->next);
    if (rest == intervals->next && changed.cond == intervals->cond && is_same_instance(&changed, intervals))
        return intervals;
    changed.rounds =
        (const Term **)arena_copy(logic->arena, (void *)rounds, changed.round_count, sizeof(Term *));
    return intervals_add(logic, rest, &changed, cond_true);
}

const Fact *facts_rewrite(Logic *logic, Rewrite *rewrite, const Fact *facts) {
    if (!facts)
        return NULL;
    logic->steps++;
    const Fact *rest = facts_rewrite(logic, rewrite, facts->next);
    const Cond *cond = rewrite_cond(rewrite, facts->cond);
    return rest == facts->next && cond == facts->cond ? facts : facts_add(logic, rest, cond, facts->subject);
}

void path_rewrite_path(Logic *logic, Path *path, Rewrite *rewrite, const Guard *fixed) {
    const Cond *choices = rewrite_cond(rewrite, guard_since(logic, path->guard, fixed));
    path->guard = fixed;
    path->facts = facts_rewrite(logic, rewrite, path->facts);
    for (unsigned i = 0; i < INTERVAL_KINDS; i++)
        path->intervals[i] = intervals_rewrite(logic, rewrite, path->intervals[i]);
    path_assume(logic, path, choices);
}
