#include "analyzer/kernel/witness/races.h"

#include "analyzer/kernel/witness/triage/triage.h"

enum { MAX_FAULTS = 8, STEPS_TO_REFUTE_FAULTS = 12000000, STEPS_TO_REFUTE_NOTES = 200000 };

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
        if (!is_listed && cause->fault->kind == kind) {
            g_ptr_array_add(cause->candidates, (void *)race);
            g_ptr_array_add(cause->fault->related_races, (void *)&race->race);
        }
        return true;
    }
    return false;
}

static void consider_race(RaceSearch *search, const PlannedRun *planned, FaultKind kind, TriageCase c) {
    const RaceCandidate *race = c.race;
    const Refuter refuter = race_refuter(&c);
    triage_log(&c, "raised by a run at", c.run);
    if (triage(race_triage, &c) == TRIAGE_DROPS || is_refuted(&c, &refuter) || joins_cause(search, kind, &c))
        return;
    c.is_undecided =
        explorer_refute(search->explorer, planned, race->addresses, &refuter) == CANDIDATE_UNDECIDED;
    if (is_refuted(&c, &refuter) || triage(last_race_triage, &c) == TRIAGE_DROPS)
        return;

    const Cause cause = {
        add_fault(search, kind, c.run, race->race.accesses[0].item, race->race.accesses[1].item),
        arena_ptr_array(search->arena)};
    cause.fault->race = race->race;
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
                                         : race->harm == HARM_REAL && race->kind == kind)
                consider_race(search, planned, kind, race_case(explorer, planned->run, race, is_any_kind));
        }
    }
}

RaceSearchResult search_races(Arena *arena, const LaunchConstraints *constraints) {
    g_autoptr(Arena) own = arena_new();
    Explorer *explorer = explorer_new(own, constraints, (RunChecks){.races = true});
    RaceSearch search = {own, explorer, arena_ptr_array(arena), arena_array(own, sizeof(Cause))};
    explorer_explore(explorer);
    RaceSearchResult result = {
        .faults = search.faults,
        .is_proof = explorer->explored > 0 && run_is_proof(constraints, explorer_run_at(explorer, 0)->run),
        .is_cut_short = true,
    };

    explorer->last_step = explorer->steps + STEPS_TO_REFUTE_FAULTS;
    for (unsigned i = 0; i < explorer->explored; i++) {
        const PlannedRun *planned = explorer_run_at(explorer, i);
        result.is_cut_short &= planned->run->is_cut_short;
        if (planned->run->divergence && search.faults->len < MAX_FAULTS)
            consider_divergence(&search, planned);
    }
    for (FaultKind kind = FAULT_DATA_RACE; kind <= FAULT_MISSING_BARRIER; kind++)
        consider_races(&search, kind, false);
    // Two sites may conflict in every launch, though in one way here and in another there.
    for (FaultKind kind = FAULT_MISSING_BARRIER; kind >= FAULT_DATA_RACE; kind--)
        consider_races(&search, kind, true);

    explorer->last_step = explorer->steps + STEPS_TO_REFUTE_NOTES;
    if (search.faults->len == 0)
        consider_races(&search, FAULT_SAME_VALUE, true);
    if (search.faults->len)
        arena_own(arena, g_steal_pointer(&own), (GDestroyNotify)arena_free);
    return result;
}
