// analyzer/kernel/prover/trace/path.h: where a symbolic work-item stands: its values, and how it got there.
#pragma once

#include "analyzer/kernel/prover/logic/rewrite.h"
#include "analyzer/kernel/prover/trace/trace.h"

// The choices made on the way here, the latest first. NULL if there were none.
typedef struct Guard {
    const struct Guard *outer;
    const Cond *cond, *all;
    unsigned length;
} Guard;

typedef struct Slots Slots;

typedef struct {
    Slots *slots; // NULL where no path leads. Shared between paths until one writes.
    unsigned slot_count;
    const Guard *guard;
    const Fact *facts;
    const BarrierInterval *intervals[INTERVAL_KINDS];
    const PendingCopy *pending;
} Path;

Path path_start(Logic *logic, bool has_sub_groups);
Path path_copy(const Path *path);
// Leaves `*path` dead.
Path path_take(Path *path);
void path_clear(Path *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Path, path_clear)

static inline bool path_is_live(const Path *path) {
    return path->slots != NULL;
}

// A slot holds one scalar of a private variable, or NULL before it is set.
const Term *path_get(const Path *path, unsigned slot);
void path_set(Path *path, unsigned slot, const Term *value);
void path_resize(Path *path, unsigned slot_count);

void path_assume(Logic *logic, Path *path, const Cond *cond);
void path_add_fact(Logic *logic, Path *path, const Cond *cond, unsigned subject);

const Cond *guard_all(const Guard *guard);
// The choices made since `outer`, which is a tail of `guard`.
const Cond *guard_since(Logic *logic, const Guard *guard, const Guard *outer);

// The value that is `a` where `cond` holds, and else `b`.
typedef const Term *(*Chooser)(void *data, const Cond *cond, const Term *a, const Term *b);

// Joins two paths that cannot both be taken, and leaves `*other` dead.
void path_merge(Logic *logic, Path *path, Path *other, Chooser choose, void *data);

const BarrierInterval *intervals_add(Logic *logic, const BarrierInterval *intervals,
                                     const BarrierInterval *interval, const Cond *when);
const BarrierInterval *intervals_rewrite(Logic *logic, Rewrite *rewrite, const BarrierInterval *intervals);
const Fact *facts_add(Logic *logic, const Fact *facts, const Cond *cond, unsigned subject);
const Fact *facts_rewrite(Logic *logic, Rewrite *rewrite, const Fact *facts);
// Rewrites all but the slots. The choices up to `fixed` are known not to change.
void path_rewrite_path(Logic *logic, Path *path, Rewrite *rewrite, const Guard *fixed);
