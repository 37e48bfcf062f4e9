// Triage of divergence and of races, once a run has ended.
#include "analyzer/ir/eval.h"
#include "analyzer/kernel/witness/triage/triage.h"

// No device prefers a smaller one, so no author counts on it.
enum { SMALLEST_USUAL_GROUP = 8 };

// A launch that overruns an array is not the one meant, unless the local size is fixed and every launch does.
static bool run_overruns(const TriageCase *c) {
    const uint64_t *sizes = c->explorer->constraints->local_size;
    if (!c->run->overruns)
        return false;
    for (unsigned i = 0; i < c->explorer->explored; i++)
        if (!explorer_run_at(c->explorer, i)->run->overruns)
            return true;
    return !sizes[0] || !sizes[1] || !sizes[2] || c->run->rests_on_sub_group_size;
}

// ---- Divergence: `explorer`, `divergence`

static bool test_follows_fault(const TriageCase *c) {
    return c->run->divergence->condition & (TAINT_UNSET | TAINT_RACY);
}

// A test of an id against an argument, data or the end of the work can go either way at any size.
static bool test_is_of_input(const TriageCase *c) {
    const Site *branch = c->divergence->branch;
    const Taint condition = c->divergence->condition;
    if ((branch || c->divergence->where.argument) && divergence_needs_its_sizes(c))
        return false;
    return !branch || ((condition & TAINT_GROUP_ID) && branch->stmt->kind != STMT_LOOP) ||
           taint_arguments(condition) || (condition & (TAINT_DATA | TAINT_ATOMIC));
}

const TriageRule divergence_triage[] = {
    {"test-follows-fault", TRIAGE_DROPS, test_follows_fault,
     "t[lid] = lid; if (t[size - 1 - lid] & 1) sync;"},
    {"diverging-run-overruns", TRIAGE_DROPS, run_overruns,
     "int p[2]; p[2] = 0; if (lid < 4) sync; a[gid] = p[0] * 0;"},
    {"test-is-of-input", TRIAGE_KEEPS, test_is_of_input, "if (gid < n) sync;"},
    {0},
};

static bool other_group_is_tiny(const TriageCase *c) {
    const uint64_t *local = c->other->input.launch.local_size;
    return local[0] * local[1] * local[2] < SMALLEST_USUAL_GROUP;
}

static bool other_branch_is_one_sided(const TriageCase *c) {
    if (!c->divergence->branch) // They differ in an argument.
        return c->other->is_cut_short;
    const Coverage *branch = run_coverage(c->other, c->divergence->branch);
    return !branch->went[0] || !branch->went[1];
}

// With `other`: why a run in which all work-items agree is not a sensible one.
const TriageRule divergence_refutation_triage[] = {
    {"agreeing-run-overruns", TRIAGE_KEEPS, other_overruns,
     "local int u[8]; u[lid] = 0; if (lid < 2 || size > 8) sync;"},
    {"group-is-tiny", TRIAGE_KEEPS, other_group_is_tiny, "if (lid < 4) sync;"},
    {"branch-is-one-sided", TRIAGE_KEEPS, other_branch_is_one_sided, "if (lid < 32) sync;"},
    {0},
};

TriageCase divergence_case(const Explorer *explorer, const Run *run) {
    return (TriageCase){.kind = FAULT_DIVERGENCE,
                        .sites = {run->divergence->where.wait.expr},
                        .run = run,
                        .explorer = explorer,
                        .divergence = run->divergence};
}

static bool refutes_divergence(const Run *other, const void *data) {
    TriageCase c = *(const TriageCase *)data;
    c.other = other;
    return !other->divergence && triage(divergence_refutation_triage, &c) != TRIAGE_KEEPS;
}

Refuter divergence_refuter(const TriageCase *c) {
    return (Refuter){.refutes = refutes_divergence, .data = c};
}

// ---- Races: `explorer`, `race`, `is_any_kind`

// What those that skipped a barrier went on to do follows from the divergence.
static bool run_diverges(const TriageCase *c) {
    return c->run->divergence && !test_follows_fault(c);
}

// Only varied data shows that the values are always the same.
static bool data_was_equal(const TriageCase *c) {
    return c->race->harm == HARM_SAME_VALUE && c->run->input.data.kind != DATA_VARIED;
}

static bool reads_back_same_value(const TriageCase *c) {
    const Action *accesses = c->race->race.accesses;
    return c->race->harm == HARM_SAME_VALUE &&
           (accesses[0].kind != ACTION_WRITE || accesses[1].kind != ACTION_WRITE);
}

// The plain read that gives a compare-and-swap its first guess is checked by the swap itself.
static bool starts_exchange(const TriageCase *c) {
    for (unsigned i = 0; i < 2; i++)
        if (run_coverage(c->run, c->race->sites[i])->feeds_exchange &&
            action_is_atomic(c->race->race.accesses[1 - i].kind))
            return true;
    return false;
}

const TriageRule race_triage[] = {
    {"racing-run-diverges", TRIAGE_DROPS, run_diverges, "a[0] = gid; sync; if (lid == 1) sync;"},
    {"racing-run-overruns", TRIAGE_DROPS, run_overruns, "local int u[4]; u[lid + 4] = 0; a[lid / 2] = lid;"},
    {"data-was-equal", TRIAGE_DROPS, data_was_equal, "if (b[gid] == 0) a[0] = 1;"},
    {"reads-back-same-value", TRIAGE_DROPS, reads_back_same_value, "a[0] = 1; b[gid] = a[0];"},
    {"starts-exchange", TRIAGE_DROPS, starts_exchange, "int old = *a; atomic_cmpxchg(a, old, old + gid);"},
    {0},
};

// Whether the first lane of some integer among `arguments` lies in the range.
static bool has_argument_in(const Run *run, Taint arguments, int64_t low, int64_t high) {
    for (unsigned i = 0; i < run->kernel->param_count; i++) {
        const Type *lane = type_lane(run->kernel->variables[i]->type);
        if (!(arguments & taint_of_argument(i)) || lane->kind != TYPE_INT)
            continue;
        const int64_t value = scalar_load(lane, run->input.launch.args[i].value).i;
        if (value >= low && value <= high)
            return true;
    }
    return false;
}

static const Coverage *raced(const TriageCase *c, unsigned access) {
    return run_coverage(c->run, c->race->sites[access]);
}

static const Coverage *in_other(const TriageCase *c, unsigned access) {
    return run_coverage(c->other, c->race->sites[access]);
}

static bool other_misses_access(const TriageCase *c) {
    return !in_other(c, 0)->is_reached || !in_other(c, 1)->is_reached;
}

// The work-items that get there must differ as the two that raced do, in the ways that the author means.
static bool other_has_fewer_items(const TriageCase *c) {
    Spread meant = 0;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        meant |= (Spread)c->explorer->constraints->wants_several_groups[d] << (MAX_DIMENSIONS + d);
    const Spread required = c->race->race.is_between_groups ? c->race->spread & meant : c->race->spread;
    return required & ((raced(c, 0)->spread & ~in_other(c, 0)->spread) |
                       (raced(c, 1)->spread & ~in_other(c, 1)->spread));
}

static bool other_has_one_pass(const TriageCase *c) {
    const bool may_skip_passes =
        c->other->is_cut_short || has_argument_in(c->other, c->other->loop_tests, INT64_MIN, 1);
    for (unsigned i = 0; i < 2; i++)
        if (!in_other(c, i)->repeats && (c->race->is_repeat[i] || (raced(c, i)->repeats && may_skip_passes)))
            return true;
    return false;
}

static bool other_reads_unwritten(const TriageCase *c) {
    return (in_other(c, 0)->reads_unwritten && !raced(c, 0)->reads_unwritten) ||
           (in_other(c, 1)->reads_unwritten && !raced(c, 1)->reads_unwritten);
}

static bool other_rotates_by_nothing(const TriageCase *c) {
    return (c->race->addresses & TAINT_ROTATED) &&
           ((raced(c, 0)->is_handed_over && !in_other(c, 0)->is_handed_over) ||
            (raced(c, 1)->is_handed_over && !in_other(c, 1)->is_handed_over));
}

static bool other_has_idle_argument(const TriageCase *c) {
    return has_argument_in(c->other, c->race->addresses, INT64_MIN, 0) &&
           !has_argument_in(c->run, c->race->addresses, INT64_MIN, 0);
}

static bool falls_short_of(const Run *run, Taint extents) {
    const uint64_t *global = run->input.launch.global_size;
    return has_argument_in(run, extents, (int64_t)MAX(global[0], MAX(global[1], global[2])) + 1, INT64_MAX);
}

// An argument that ids are tested against, and that addresses are made of, is an extent that a launch covers.
static bool other_misses_extent(const TriageCase *c) {
    const Taint extents = c->run->guards & c->race->addresses;
    return falls_short_of(c->other, extents) && !falls_short_of(c->run, extents);
}

// With `other`: why a run without the race is not a sensible one.
const TriageRule race_refutation_triage[] = {
    {"race-needs-its-data", TRIAGE_KEEPS, other_has_other_data, "if (b[gid] < 0) a[0] = gid;"},
    {"raceless-run-diverges", TRIAGE_KEEPS, other_diverges, "if (lid >= 8) sync; if (size <= 8) a[0] = gid;"},
    {"raceless-run-overruns", TRIAGE_KEEPS, other_overruns,
     "local int u[8]; u[lid] = 0; if (size <= 8) a[0] = gid;"},
    {"access-is-reached", TRIAGE_KEEPS, other_misses_access, "if (n > 2) a[0] = gid;"},
    {"several-items-take-part", TRIAGE_KEEPS, other_has_fewer_items, "if (gid < n) a[0] = gid;"},
    {"several-sub-groups", TRIAGE_KEEPS, other_has_few_sub_groups,
     "t[lid] = b[gid]; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[gid] = t[(lid + 1) % size];"},
    {"loop-repeats", TRIAGE_KEEPS, other_has_one_pass,
     "for (int j = 0; j < n; j++) { t[lid] = j; sync; a[gid] += t[lid ^ 1]; }"},
    {"reads-are-written", TRIAGE_KEEPS, other_reads_unwritten, "t[lid] = 1; a[gid] = t[lid ^ 4];"},
    {"rotation-moves", TRIAGE_KEEPS, other_rotates_by_nothing, "t[lid] = 1; a[gid] = t[(lid + n) % size];"},
    {"argument-is-positive", TRIAGE_KEEPS, other_has_idle_argument, "a[gid] = a[gid + (n != 0)];"},
    {"extent-is-covered", TRIAGE_KEEPS, other_misses_extent, "if (gid < n) a[gid] = a[n - 1 - gid];"},
    {0},
};

// Some value that was not tried may still keep the addresses apart.
static bool has_untried_arguments(const TriageCase *c) {
    return c->is_undecided && taint_arguments(c->race->addresses);
}

// With `is_undecided`, when nothing has refuted it.
const TriageRule last_race_triage[] = {
    {"sub-group-size-is-not-meant", TRIAGE_DROPS, race_needs_unnamed_size,
     "if (get_max_sub_group_size() < 32) a[0] = gid; else b[gid] = get_sub_group_local_id() == 31;"},
    {"arguments-are-untried", TRIAGE_DROPS, has_untried_arguments,
     "int s = (n + m + w + h) % 9; local int u[9], v[9], x[9]; for (int j = 0; j < 200; j++) t[lid] = j; sync; a[s] = b[s] = t[s] = u[s] = v[s] = x[s] = lid;"},
    {0},
};

TriageCase race_case(const Explorer *explorer, const Run *run, const RaceCandidate *race, bool is_any_kind) {
    return (TriageCase){.kind = race->kind,
                        .variable = race->race.array,
                        .sites = {race->sites[0]->expr, race->sites[1]->expr},
                        .is_between_groups = race->race.is_between_groups,
                        .run = run,
                        .explorer = explorer,
                        .race = race,
                        .is_any_kind = is_any_kind};
}

static bool reproduces_race(const Run *other, const void *data) {
    const TriageCase *c = data;
    const RaceCandidate *race = c->race;
    for (unsigned i = 0; i < other->conflicts->len; i++) {
        const RaceCandidate *conflict = other->conflicts->pdata[i];
        const bool same_sites =
            (conflict->sites[0] == race->sites[0] && conflict->sites[1] == race->sites[1]) ||
            (conflict->sites[0] == race->sites[1] && conflict->sites[1] == race->sites[0]);
        if (same_sites && conflict->race.array == race->race.array && conflict->harm >= race->harm &&
            conflict->race.is_between_groups == race->race.is_between_groups &&
            (c->is_any_kind || conflict->kind == race->kind))
            return true;
    }
    return false;
}

static bool refutes_race(const Run *other, const void *data) {
    TriageCase c = *(const TriageCase *)data;
    c.other = other;
    return !reproduces_race(other, data) && triage(race_refutation_triage, &c) != TRIAGE_KEEPS;
}

Refuter race_refuter(const TriageCase *c) {
    return (Refuter){refutes_race, reproduces_race, c};
}
