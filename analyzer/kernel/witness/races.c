#include "analyzer/kernel/witness/races.h"

#include "analyzer/kernel/witness/explorer.h"
#include "analyzer/kernel/witness/judge.h"

enum { MAX_FAULTS = 8, STEPS_TO_JUDGE_FAULTS = 12000000, STEPS_TO_JUDGE_NOTES = 200000 };

// A race that was upheld, with the conflicts that it stands for.
typedef struct {
    Fault *fault;
    GPtrArray *conflicts; // Of RaceCandidate.
} Cause;

typedef struct {
    Arena *arena;
    Explorer *explorer;
    unsigned explored; // The attempts before this one may raise candidates.
    bool fits_nowhere; // Every run overran an array, and no choice of a size could have helped.
    GPtrArray *faults;
    GArray *causes; // Of Cause.
} Search;

static Fault *add_fault(Search *search, FaultKind kind, const Run *run, Taint relevant, WorkItem first,
                        WorkItem second) {
    Fault *fault = run_fault(search->arena, run, kind, relevant, first, second);
    g_ptr_array_add(search->faults, fault);
    return fault;
}

static bool may_testify(const Search *search, const Run *run) {
    return (!run->overruns || search->fits_nowhere) && search->faults->len < MAX_FAULTS;
}

static bool clears_split(const Run *run, const void *data) {
    return run_clears_split(run, data);
}

static bool is_known_split(const Search *search, const Divergence *divergence) {
    for (unsigned i = 0; i < search->faults->len; i++) {
        const Divergence *known = &((const Fault *)search->faults->pdata[i])->divergence;
        if (known->wait.expr == divergence->wait.expr || known->branch.stmt == divergence->branch.stmt)
            return true;
    }
    return false;
}

static void judge_split(Search *search, const PlannedRun *planned) {
    const DivergenceCandidate *split = planned->run->split;
    if (!split || (split->condition & (TAINT_UNSET | TAINT_RACY)) || !may_testify(search, planned->run) ||
        is_known_split(search, &split->divergence))
        return;
    const Refuter refuter = {.refutes = clears_split, .data = split};
    if (split_depends_on_sizes(split) &&
        (explorer_find_refutation(search->explorer, &refuter) ||
         explorer_refute(search->explorer, planned, 0, &refuter) == CANDIDATE_REFUTED))
        return;
    Fault *fault = add_fault(search, FAULT_DIVERGENCE, planned->run, planned->run->steering,
                             split->divergence.wait.item, split->divergence.branch.item);
    fault->divergence = split->divergence;
}

typedef struct {
    const LaunchConstraints *constraints;
    Suspicion suspicion;
} Charge;

static bool clears_charge(const Run *run, const void *data) {
    const Charge *charge = data;
    return run_clears_conflict(charge->constraints, run, &charge->suspicion);
}

static bool upholds_charge(const Run *run, const void *data) {
    const Charge *charge = data;
    return run_upholds_conflict(run, &charge->suspicion);
}

static unsigned shared_sites(const RaceCandidate *a, const RaceCandidate *b) {
    unsigned count = 0;
    for (unsigned i = 0; i < 2; i++)
        count += a->sites[i] == b->sites[0] || a->sites[i] == b->sites[1];
    return count;
}

// One barrier mends every race of an interval, and one flag every race across a barrier.
static bool have_one_cause(FaultKind known_kind, const RaceCandidate *known, FaultKind kind,
                           const RaceCandidate *conflict) {
    if (known->race.array == conflict->race.array &&
        (known_kind != kind || kind == FAULT_DATA_RACE || kind == FAULT_SAME_VALUE ||
         shared_sites(known, conflict)))
        return true;
    if (known_kind != kind)
        return false;
    if (kind == FAULT_FENCE_MISMATCH)
        return known->race.separator.expr == conflict->race.separator.expr;
    return kind == FAULT_MISSING_BARRIER && known->opening == conflict->opening;
}

static const Cause *find_cause(const Search *search, FaultKind kind, const RaceCandidate *conflict) {
    for (unsigned i = 0; i < search->causes->len; i++) {
        const Cause *cause = &g_array_index(search->causes, Cause, i);
        for (unsigned k = 0; k < cause->conflicts->len; k++)
            if (have_one_cause(cause->fault->kind, cause->conflicts->pdata[k], kind, conflict))
                return cause;
    }
    return NULL;
}

static void add_echo(const Cause *cause, const RaceCandidate *conflict) {
    for (unsigned i = 0; i < cause->conflicts->len; i++) {
        const RaceCandidate *known = cause->conflicts->pdata[i];
        if (known->race.array == conflict->race.array && shared_sites(known, conflict) == 2)
            return;
    }
    g_ptr_array_add(cause->conflicts, (void *)conflict);
    g_ptr_array_add(cause->fault->related_races, (void *)&conflict->race);
}

static void add_cause(Search *search, FaultKind kind, const Run *run, const RaceCandidate *conflict) {
    const Action *accesses = conflict->race.accesses;
    const Cause cause = {add_fault(search, kind, run, run->steering, accesses[0].item, accesses[1].item),
                         arena_ptr_array(search->arena)};
    cause.fault->race = conflict->race;
    g_ptr_array_add(cause.conflicts, (void *)conflict);
    g_array_append_val(search->causes, cause);
}

// The plain read that gives a compare-and-swap its first guess is checked by the swap itself.
static bool starts_exchange(const Run *run, const RaceCandidate *conflict) {
    for (unsigned i = 0; i < 2; i++)
        if (run_coverage(run, conflict->sites[i])->feeds_exchange &&
            action_is_atomic(conflict->race.accesses[1 - i].kind))
            return true;
    return false;
}

static void judge_conflict(Search *search, const PlannedRun *planned, FaultKind kind, Suspicion suspicion) {
    const RaceCandidate *conflict = suspicion.conflict;
    const Charge charge = {search->explorer->constraints, suspicion};
    const Refuter refuter = {clears_charge, upholds_charge, &charge};
    if (starts_exchange(planned->run, conflict) || explorer_find_refutation(search->explorer, &refuter))
        return;
    const Cause *cause = find_cause(search, kind, conflict);
    if (cause) {
        if (cause->fault->kind == kind)
            add_echo(cause, conflict);
        return;
    }
    if (!may_testify(search, planned->run))
        return;
    const RefutationOutcome outcome =
        explorer_refute(search->explorer, planned, conflict->addresses, &refuter);
    // With the budget spent, some value that was not tried may still keep the addresses apart.
    if (outcome == CANDIDATE_STANDS ||
        (outcome == CANDIDATE_UNDECIDED && !taint_arguments(conflict->addresses)))
        add_cause(search, kind, planned->run, conflict);
}

// Stores of equal data are no note: only varied data shows that the values are always the same.
static bool is_of_kind(const Run *run, const RaceCandidate *conflict, FaultKind kind) {
    if (kind != FAULT_SAME_VALUE)
        return conflict->harm == HARM_REAL && conflict->kind == kind;
    return conflict->harm == HARM_SAME_VALUE && run->input.data.kind == DATA_VARIED &&
           conflict->race.accesses[0].kind == ACTION_WRITE && conflict->race.accesses[1].kind == ACTION_WRITE;
}

static void judge_conflicts(Search *search, FaultKind kind, bool is_any_kind) {
    const Harm harm = kind == FAULT_SAME_VALUE ? HARM_SAME_VALUE : HARM_REAL;
    // The first run is the deepest. If even it did not end, what it shows is the costliest to challenge.
    const unsigned start = search->explored > 0 && explorer_run_at(search->explorer, 0)->run->is_cut_short;
    for (unsigned i = 0; i < search->explored; i++) {
        const PlannedRun *planned = explorer_run_at(search->explorer, (start + i) % search->explored);
        const Run *run = planned->run;
        const bool has_diverged = run->split && !(run->split->condition & (TAINT_UNSET | TAINT_RACY));
        for (unsigned k = 0; k < run->conflicts->len && !has_diverged && may_testify(search, run); k++)
            if (is_of_kind(run, run->conflicts->pdata[k], kind))
                judge_conflict(search, planned, kind,
                               (Suspicion){run, run->conflicts->pdata[k], harm, is_any_kind});
    }
}

static bool fits_nowhere(const Search *search) {
    const uint64_t *sizes = search->explorer->constraints->local_size;
    for (unsigned i = 0; i < search->explored; i++)
        if (!explorer_run_at(search->explorer, i)->run->overruns)
            return false;
    return sizes[0] && sizes[1] && sizes[2];
}

static bool is_cut_short(const Search *search) {
    for (unsigned i = 0; i < search->explored; i++)
        if (!explorer_run_at(search->explorer, i)->run->is_cut_short)
            return false;
    return true;
}

RaceSearchResult search_races(Arena *arena, const LaunchConstraints *constraints) {
    g_autoptr(Arena) own = arena_new();
    Search search = {.arena = own,
                     .explorer = explorer_new(own, constraints, (RunChecks){.races = true}),
                     .faults = arena_ptr_array(arena),
                     .causes = arena_array(own, sizeof(Cause))};
    explorer_explore(search.explorer);
    search.explorer->last_step = search.explorer->steps + STEPS_TO_JUDGE_FAULTS;
    search.explored = search.explorer->runs->len;
    search.fits_nowhere = fits_nowhere(&search);
    const bool is_proof =
        search.explored > 0 && run_is_proof(constraints, explorer_run_at(search.explorer, 0)->run);

    const RaceSearchResult result = {search.faults, is_proof, is_cut_short(&search)};
    for (unsigned i = 0; i < search.explored; i++)
        judge_split(&search, explorer_run_at(search.explorer, i));
    for (FaultKind kind = FAULT_DATA_RACE; kind <= FAULT_MISSING_BARRIER; kind++)
        judge_conflicts(&search, kind, false);
    // Two sites may conflict in every launch, though in one way here and in another there.
    for (FaultKind kind = FAULT_MISSING_BARRIER; kind >= FAULT_DATA_RACE; kind--)
        judge_conflicts(&search, kind, true);
    search.explorer->last_step = search.explorer->steps + STEPS_TO_JUDGE_NOTES;
    if (search.faults->len == 0)
        judge_conflicts(&search, FAULT_SAME_VALUE, true);

    if (search.faults->len)
        arena_own(arena, g_steal_pointer(&own), (GDestroyNotify)arena_free);
    return result;
}
