#include "analyzer/kernel/witness/races.h"

#include "analyzer/core/dump.h"
#include "analyzer/ir/summary.h"
#include "analyzer/kernel/witness/group_sizes.h"
#include "analyzer/kernel/witness/triage/triage.h"

enum { MAX_FAULTS = 8, STEPS_TO_REFUTE_FAULTS = 12000000, STEPS_TO_REFUTE_NOTES = 200000 };
enum {
    STEPS_TO_REPLAY = 8000000,     // No replay begins after these.
    MAX_BYTES_OF_LAYOUT = 1 << 26, // Every device can allocate a buffer of this size, to confirm a witness.
};

// A race that stands, with the candidates that it speaks for.
typedef struct {
    Fault *fault;
    GPtrArray *candidates; // Of RaceCandidate.
} Cause;

typedef struct {
    Arena *arena;
    Explorer *explorer;
    GPtrArray *faults;
    GArray *causes; // Of Cause.
    uint64_t replay_steps;
} RaceSearch;

static Fault *add_fault(RaceSearch *search, FaultKind kind, const Run *run, WorkItem first, WorkItem second) {
    Fault *fault = run_fault(search->arena, run, kind, run->steering, first, second);
    g_ptr_array_add(search->faults, fault);
    return fault;
}

// Whether one of the runs so far refutes the candidate.
static bool is_refuted(const TriageCase *c, const Refuter *refuter) {
    const PlannedRun *refutation = explorer_find_refutation(c->explorer, refuter);
    if (refutation)
        triage_log(c, "refuted by a run at", refutation->run);
    return refutation;
}

static void consider_divergence(RaceSearch *search, const PlannedRun *planned) {
    const Divergence *where = &planned->run->divergence->where;
    for (unsigned i = 0; i < search->faults->len; i++) {
        const Divergence *known = &((const Fault *)search->faults->pdata[i])->divergence;
        if (known->wait.expr == where->wait.expr ||
            (!where->argument && known->branch.stmt == where->branch.stmt))
            return;
    }
    const TriageCase c = divergence_case(search->explorer, planned->run);
    const Refuter refuter = divergence_refuter(&c);
    triage_log(&c, "raised by a run at", c.run);
    const TriageAction action = triage(divergence_triage, &c);
    if (action == TRIAGE_PASSES && !is_refuted(&c, &refuter))
        explorer_refute(search->explorer, planned, 0, &refuter);
    if (action == TRIAGE_KEEPS || (action == TRIAGE_PASSES && !is_refuted(&c, &refuter)))
        add_fault(search, FAULT_DIVERGENCE, c.run, where->wait.item, where->branch.item)->divergence = *where;
}

static unsigned shared_sites(const RaceCandidate *a, const RaceCandidate *b) {
    unsigned count = 0;
    for (unsigned i = 0; i < 2; i++)
        count += a->sites[i] == b->sites[0] || a->sites[i] == b->sites[1];
    return count;
}

// One barrier mends every race of an interval, and one flag every race across a barrier.
static bool have_one_cause(FaultKind known_kind, const RaceCandidate *known, FaultKind kind,
                           const RaceCandidate *race) {
    if (known->race.array == race->race.array && (known_kind != kind || kind == FAULT_DATA_RACE ||
                                                  kind == FAULT_SAME_VALUE || shared_sites(known, race)))
        return true;
    if (known_kind != kind)
        return false;
    if (kind == FAULT_FENCE_MISMATCH)
        return known->race.separator.expr == race->race.separator.expr;
    return kind == FAULT_MISSING_BARRIER && known->opening == race->opening;
}

// Whether a fault that stands has the same cause. If it is of the same kind too, it names this race as well.
static bool joins_cause(const RaceSearch *search, FaultKind kind, const TriageCase *c) {
    const RaceCandidate *race = c->race;
    for (unsigned i = 0; i < search->causes->len; i++) {
        const Cause *cause = &g_array_index(search->causes, Cause, i);
        bool joins = false, is_listed = false;
        for (unsigned k = 0; k < cause->candidates->len; k++) {
            const RaceCandidate *known = cause->candidates->pdata[k];
            joins |= have_one_cause(cause->fault->kind, known, kind, race);
            is_listed |= known->race.array == race->race.array && shared_sites(known, race) == 2;
        }
        if (!joins)
            continue;
        if (!is_listed)
            triage_log(c, "has the cause of an earlier race", NULL);
        if (!is_listed && cause->fault->kind == kind && race->harm != HARM_UNCOMPUTED) {
            g_ptr_array_add(cause->candidates, (void *)race);
            g_ptr_array_add(cause->fault->related_races, (void *)&race->race);
        }
        return true;
    }
    return false;
}

static bool have_same_accesses(const RaceCandidate *a, const RaceCandidate *b) {
    const Expr *first = b->sites[0]->expr, *second = b->sites[1]->expr;
    return a->race.array == b->race.array && ((a->sites[0]->expr == first && a->sites[1]->expr == second) ||
                                              (a->sites[0]->expr == second && a->sites[1]->expr == first));
}

// Makes `run` the witness, if it shows the candidate as a race of the same kind. `run` may be NULL.
static bool take_as_witness(TriageCase *c, const Run *run) {
    for (unsigned i = 0; run && i < run->conflicts->len; i++) {
        const RaceCandidate *conflict = run->conflicts->pdata[i];
        if (conflict->harm == HARM_REAL && conflict->kind == c->race->kind &&
            have_same_accesses(conflict, c->race) &&
            conflict->race.is_between_groups == c->race->race.is_between_groups) {
            c->run = run;
            c->race = conflict;
            return true;
        }
    }
    return false;
}

// Two stores race only if their values differ. So their work-items run again, on a slice that has the values.
static bool stores_differ(RaceSearch *search, TriageCase *c) {
    const SliceCriterion criterion = {.stores = {c->sites[0], c->sites[1]}};
    Explorer *with_values =
        search->replay_steps < STEPS_TO_REPLAY ? explorer_new_sliced(search->explorer, criterion) : NULL;
    const Run *run = with_values ? explorer_replay(with_values, c->run, &c->race->race) : NULL;
    search->replay_steps += run ? run->steps + c->run->kernel->summary->weight : STEPS_TO_REPLAY;
    if (take_as_witness(c, run))
        return true;
    triage_log(c, "its stores were not seen to differ", NULL);
    return false;
}

// Two work-items may meet only because two strides are equal, though others meet in any case. A witness is
// better without such strides.
static void lay_out_witness(const RaceSearch *search, const PlannedRun *planned, TriageCase *c) {
    const Explorer *explorer = search->explorer;
    const Taint strides =
        taint_arguments(c->race->addresses) & ~(explorer->roles.extents | explorer->loop_tests);
    if (!(strides & (strides - 1)) || planned->plan.is_deep)
        return;
    const Run *run = explorer_lay_out(search->explorer, planned, strides);
    for (unsigned i = 0; run && i < run->input.launch.arg_count; i++)
        if (run->input.launch.args[i].size > MAX_BYTES_OF_LAYOUT)
            return;
    take_as_witness(c, run);
}

static void consider_race(RaceSearch *search, const PlannedRun *planned, FaultKind kind, TriageCase c) {
    const RaceCandidate *race = c.race;
    c.has_odd_arguments = planned->plan.is_mixed || planned->plan.reaches_model;
    const Refuter refuter = race_refuter(&c);
    triage_log(&c, "raised by a run at", c.run);
    if (triage(race_triage, &c) == TRIAGE_DROPS || is_refuted(&c, &refuter) || joins_cause(search, kind, &c))
        return;
    c.is_undecided =
        explorer_refute(search->explorer, planned, race->addresses, &refuter) == CANDIDATE_UNDECIDED;
    if (is_refuted(&c, &refuter) || triage(last_race_triage, &c) == TRIAGE_DROPS)
        return;
    if (race->harm == HARM_UNCOMPUTED && !stores_differ(search, &c))
        return;
    if (race->harm == HARM_REAL)
        lay_out_witness(search, planned, &c);

    const Race *shown = &c.race->race;
    const Cause cause = {add_fault(search, kind, c.run, shown->accesses[0].item, shown->accesses[1].item),
                         arena_ptr_array(search->arena)};
    cause.fault->race = *shown;
    g_ptr_array_add(cause.candidates, (void *)race);
    g_array_append_val(search->causes, cause);
}

static void consider_races(RaceSearch *search, FaultKind kind, bool is_any_kind) {
    const Explorer *explorer = search->explorer;
    // The first run is the deepest. If even it did not end, what it shows is the costliest to refute.
    const unsigned start = explorer->explored > 0 && explorer_run_at(explorer, 0)->run->is_cut_short;
    for (unsigned i = 0; i < explorer->explored; i++) {
        const PlannedRun *planned = explorer_run_at(explorer, (start + i) % explorer->explored);
        const GPtrArray *conflicts = planned->run->conflicts;
        for (unsigned k = 0; k < conflicts->len && search->faults->len < MAX_FAULTS; k++) {
            const RaceCandidate *race = conflicts->pdata[k];
            if (kind == FAULT_SAME_VALUE ? race->harm == HARM_SAME_VALUE
                                         : race->harm >= HARM_UNCOMPUTED && race->kind == kind)
                consider_race(search, planned, kind, race_case(explorer, planned->run, race, is_any_kind));
        }
    }
}

// Adds the faults that stand among the candidates of the search's explorer.
static void search_faults(RaceSearch *search) {
    Explorer *explorer = search->explorer;
    explorer_explore(explorer);
    if (dump_stream(DUMP_TRIAGE))
        g_string_append_printf(dump_stream(DUMP_TRIAGE), "  launches run in search of races: %u\n",
                               explorer->explored);
    explorer->last_step = explorer->steps + STEPS_TO_REFUTE_FAULTS;
    for (unsigned i = 0; i < explorer->explored; i++)
        if (explorer_run_at(explorer, i)->run->divergence && search->faults->len < MAX_FAULTS)
            consider_divergence(search, explorer_run_at(explorer, i));
    for (FaultKind kind = FAULT_DATA_RACE; kind <= FAULT_MISSING_BARRIER; kind++)
        consider_races(search, kind, false);
    // Two sites may conflict in every launch, though in one way here and in another there.
    for (FaultKind kind = FAULT_MISSING_BARRIER; kind >= FAULT_DATA_RACE; kind--)
        consider_races(search, kind, true);
}

static bool has_ended_run(const Explorer *explorer) {
    for (unsigned i = 0; i < explorer->explored; i++)
        if (!explorer_run_at(explorer, i)->run->is_cut_short)
            return true;
    return false;
}

static bool ran_out_of_steps(const Explorer *explorer) {
    for (unsigned i = 0; i < explorer->explored; i++)
        if (explorer_run_at(explorer, i)->run->is_out_of_steps)
            return true;
    return false;
}

// It is not refuted by runs: it is reported only beside a proof that the list is to blame.
static Fault *find_odd_list(Arena *arena, const Explorer *explorer) {
    for (unsigned i = 0; i < explorer->explored; i++) {
        const Run *run = explorer_run_at(explorer, i)->run;
        for (unsigned k = 0; k < run->conflicts->len; k++) {
            const RaceCandidate *race = run->conflicts->pdata[k];
            if (race->harm != HARM_ODD_LIST)
                continue;
            const Action *accesses = race->race.accesses;
            Fault *fault =
                run_fault(arena, run, FAULT_ODD_LIST, run->steering, accesses[0].item, accesses[1].item);
            fault->race = race->race;
            return fault;
        }
    }
    return NULL;
}

RaceSearchResult search_races(Arena *arena, const LaunchConstraints *constraints, Prover *prover) {
    g_autoptr(Arena) own = arena_new();
    Explorer *whole = explorer_new(own, constraints, (RunChecks){.races = true});
    whole->model = prover ? prover_model(own, prover, g_array_index(whole->sizes, GroupSize, 0).size) : NULL;
    RaceSearch search = {own, whole, arena_ptr_array(arena), arena_array(own, sizeof(Cause)), 0};
    search_faults(&search);
    RaceSearchResult result = {
        .faults = search.faults,
        .is_proof = whole->explored > 0 && run_is_proof(constraints, explorer_run_at(whole, 0)->run),
        .is_cut_short = !has_ended_run(whole),
    };

    const bool may_hide_fault = search.faults->len == 0 && ran_out_of_steps(whole);
    search.explorer = may_hide_fault ? explorer_new_sliced(whole, (SliceCriterion){0}) : NULL;
    if (search.explorer) {
        search_faults(&search);
        result.is_cut_short &= !has_ended_run(search.explorer);
    }

    search.explorer = whole;
    whole->last_step = whole->steps + STEPS_TO_REFUTE_NOTES;
    if (search.faults->len == 0)
        result.odd_list = find_odd_list(own, search.explorer);
    if (search.faults->len == 0)
        consider_races(&search, FAULT_SAME_VALUE, true);
    if (search.faults->len || result.odd_list)
        arena_own(arena, g_steal_pointer(&own), (GDestroyNotify)arena_free);
    return result;
}
