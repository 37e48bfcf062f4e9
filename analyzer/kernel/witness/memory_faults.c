#include "analyzer/kernel/witness/memory_faults.h"

#include "analyzer/kernel/witness/explorer.h"

#include <string.h>

enum { MAX_FAULTS = 8, MAX_MOVES = 3, STEPS_WITH_LOCAL_MEMORY = 14000000, STEPS_WITHOUT = 1500000 };

typedef struct {
    Arena *arena;
    const DefiniteAssignment *assignment;
    Explorer *explorer;
    GPtrArray *faults;
} Inquiry;

typedef struct {
    const Run *run;
    const MemoryCandidate *candidate;
    bool keeps_guards; // The tests of ids that divided a group must do so in a run that clears it.
} Charge;

static bool is_unset(FaultKind kind) {
    return kind == FAULT_UNSET_LOCAL || kind == FAULT_UNSET_PRIVATE;
}

static bool is_of_reduction(FaultKind kind) {
    return kind == FAULT_SLOT_DROPPED || kind == FAULT_SLOT_REPEATED;
}

static bool is_of_copy(FaultKind kind) {
    return fault_bears_on_verdict(kind);
}

static bool have_one_size(const Run *a, const Run *b) {
    return memcmp(a->input.launch.local_size, b->input.launch.local_size,
                  sizeof a->input.launch.local_size) == 0;
}

static bool reaches(const Run *run, const Site *site) {
    const Coverage *coverage = site ? run_coverage(run, site) : NULL;
    return !coverage || coverage->is_reached || coverage->went[0] || coverage->went[1];
}

// Whether `run` shows the same fault, or one that leaves no room to judge it.
static bool shows_fault(const Run *run, const MemoryCandidate *suspect) {
    for (unsigned i = 0; i < run->memory_candidates->len; i++) {
        const MemoryCandidate *candidate = run->memory_candidates->pdata[i];
        const bool is_as_grave = suspect->kind == FAULT_OUT_OF_BOUNDS
                                     ? candidate->kind == suspect->kind && candidate->site == suspect->site
                                     : candidate->kind <= suspect->kind || !is_of_copy(suspect->kind);
        if ((candidate->has_effect || run->is_cut_short) && is_as_grave &&
            candidate->memory.variable == suspect->memory.variable)
            return true;
    }
    return false;
}

static bool keeps_guards(const Run *run, const Run *suspect) {
    for (unsigned i = 0; i < suspect->coverage->len; i++) {
        const Coverage *then = &g_array_index(suspect->coverage, Coverage, i);
        const Coverage *now = run_coverage(run, &(Site){.id = i});
        if (then->divides_group && now->last_group && !now->divides_group)
            return false;
    }
    return true;
}

// Each work-item takes one slot from a counter, and no argument limits how many do. Then a launch in which
// fewer happen to is no cure.
static bool outgrows_list(const Run *run, const MemoryCandidate *candidate) {
    return candidate->kind == FAULT_OUT_OF_BOUNDS && (candidate->addresses & TAINT_ATOMIC) &&
           !run_coverage(run, candidate->site)->repeats &&
           !taint_arguments(run->quotas | candidate->addresses);
}

static bool refutes(const Run *run, const void *data) {
    const Charge *charge = data;
    const MemoryCandidate *candidate = charge->candidate;
    const bool has_other_data =
        run->input.data.kind != charge->run->input.data.kind && run_depends_on_data(run);
    if (has_other_data || (run->split && !charge->run->split) || shows_fault(run, candidate))
        return false;
    if (outgrows_list(charge->run, candidate) && have_one_size(run, charge->run))
        return false;
    // A large group may run out of steps on the way, and may be the very one that the kernel is meant for.
    if (run->is_cut_short && !charge->keeps_guards && !have_one_size(run, charge->run))
        return true;
    return reaches(run, candidate->site) && reaches(run, candidate->partner_site) &&
           (run->has_reduction || !is_of_reduction(candidate->kind)) &&
           (!charge->keeps_guards || keeps_guards(run, charge->run));
}

static bool reproduces(const Run *run, const void *data) {
    return shows_fault(run, ((const Charge *)data)->candidate);
}

// Whether a group of the same size is sound in another run, so that a test is what leaves the value unset.
static bool is_due_to_guard(const Inquiry *inquiry, const Run *suspect, const MemoryCandidate *candidate) {
    for (unsigned i = 0; i < inquiry->explorer->runs->len; i++) {
        const Run *run = explorer_run_at(inquiry->explorer, i)->run;
        if (!run->is_interrupted && have_one_size(run, suspect) &&
            refutes(run, &(Charge){run, candidate, false}))
            return true;
    }
    return false;
}

static bool has_conflict(const Run *run, const Variable *array) {
    for (unsigned i = 0; i < run->conflicts->len; i++) {
        const RaceCandidate *conflict = run->conflicts->pdata[i];
        if (conflict->race.array == array && conflict->harm != HARM_SAME_VALUE)
            return true;
    }
    return false;
}

static bool has_graver_incident(const Run *run, const MemoryCandidate *suspect) {
    for (unsigned i = 0; i < run->memory_candidates->len; i++) {
        const MemoryCandidate *candidate = run->memory_candidates->pdata[i];
        if (candidate->has_effect && candidate->kind < suspect->kind &&
            (candidate->memory.variable == suspect->memory.variable ||
             candidate->kind == FAULT_OUT_OF_BOUNDS))
            return true;
    }
    return false;
}

static bool is_credible(const Run *run, const MemoryCandidate *candidate) {
    const FaultKind kind = candidate->kind;
    if (!candidate->has_effect || has_graver_incident(run, candidate))
        return false;
    if (is_of_copy(kind))
        return true;
    if (run->has_sub_groups)
        return false;
    return kind == FAULT_OUT_OF_BOUNDS || kind == FAULT_UNSET_PRIVATE ||
           (!run->split && !run->overruns && !has_conflict(run, candidate->memory.variable));
}

static bool is_known(const Inquiry *inquiry, const MemoryCandidate *candidate) {
    for (unsigned i = 0; i < inquiry->faults->len; i++) {
        const Fault *fault = inquiry->faults->pdata[i];
        const bool is_one_copy = candidate->kind == FAULT_COPY_UNAWAITED &&
                                 fault->memory.partner.expr == candidate->memory.action.expr;
        if (fault->memory.variable == candidate->memory.variable || is_one_copy)
            return true;
    }
    return false;
}

// Whether assumptions gave these arguments one value in every run.
static bool are_pinned(const Explorer *explorer, const Run *run, Taint arguments) {
    const Launch *launch = &run->input.launch;
    for (unsigned i = 0; i < explorer->runs->len; i++)
        for (unsigned k = 0; k < launch->arg_count; k++) {
            const uint8_t *other = explorer_run_at(explorer, i)->run->input.launch.args[k].value;
            if ((arguments & taint_of_argument(k)) && other &&
                memcmp(other, launch->args[k].value, launch->args[k].size) != 0)
                return false;
        }
    return true;
}

// Arguments that lay an array out may need values in a relation that no search would hit on.
static bool hangs_on_layout(const Inquiry *inquiry, const Charge *charge) {
    const MemoryCandidate *candidate = charge->candidate;
    return taint_arguments(candidate->addresses) && !is_of_copy(candidate->kind) &&
           !candidate->is_never_written && !charge->keeps_guards &&
           !are_pinned(inquiry->explorer, charge->run, candidate->addresses);
}

static bool survives_challenge(Explorer *explorer, const PlannedRun *planned, const Refuter *refuter) {
    if (explorer->steps >= explorer->last_step)
        return false;
    const bool may_depend_on_size =
        explorer->watch.reductions && !((const Charge *)refuter->data)->keeps_guards;
    if (may_depend_on_size && explorer_resize(explorer, planned, refuter) != CANDIDATE_STANDS)
        return false;
    return explorer_refute(explorer, planned, planned->run->steering, refuter) != CANDIDATE_REFUTED;
}

static void add_fault(Inquiry *inquiry, const Run *run, const MemoryCandidate *candidate) {
    const MemoryFault *memory = &candidate->memory;
    const WorkItem other =
        candidate->kind == FAULT_COPY_MISMATCH ? memory->partner.item : memory->action.item;
    Fault *fault = run_fault(inquiry->arena, run, candidate->kind, run->steering, memory->action.item, other);
    fault->memory = *memory;
    g_ptr_array_add(inquiry->faults, fault);
}

static bool is_sure(const Inquiry *inquiry, const MemoryCandidate *candidate) {
    for (unsigned i = 0; i < inquiry->assignment->sure_reads->len; i++)
        if (g_array_index(inquiry->assignment->sure_reads, MemoryFault, i).action.expr ==
            candidate->site->expr)
            return true;
    return false;
}

// Returns a launch that is free of the incident, or NULL.
static const PlannedRun *judge_incident(Inquiry *inquiry, const PlannedRun *planned,
                                        const MemoryCandidate *candidate) {
    if (is_sure(inquiry, candidate)) {
        add_fault(inquiry, planned->run, candidate);
        return NULL;
    }
    const Charge charge = {planned->run, candidate,
                           is_unset(candidate->kind) && is_due_to_guard(inquiry, planned->run, candidate)};
    const Refuter refuter = {refutes, reproduces, &charge};
    if (!explorer_find_refutation(inquiry->explorer, &refuter) &&
        survives_challenge(inquiry->explorer, planned, &refuter) && !hangs_on_layout(inquiry, &charge))
        add_fault(inquiry, planned->run, candidate);
    return explorer_find_refutation(inquiry->explorer, &refuter);
}

// Returns a launch that suits the kernel better than `planned`, or NULL.
static const PlannedRun *judge_all(Inquiry *inquiry, const PlannedRun *planned) {
    const PlannedRun *better = NULL;
    for (unsigned i = 0; i < planned->run->memory_candidates->len && inquiry->faults->len < MAX_FAULTS; i++) {
        const MemoryCandidate *candidate = planned->run->memory_candidates->pdata[i];
        if (!is_credible(planned->run, candidate) || is_known(inquiry, candidate))
            continue;
        const PlannedRun *sound = judge_incident(inquiry, planned, candidate);
        better = better ? better : sound;
    }
    return better;
}

// First finds a launch that the kernel was meant for. Only there does it send the author's tests the other
// way.
static void inquire(Inquiry *inquiry) {
    Explorer *explorer = inquiry->explorer;
    const PlannedRun *start = explorer_run_at(explorer, 0);
    for (unsigned i = 0; i < MAX_MOVES; i++) {
        const PlannedRun *better = judge_all(inquiry, start);
        if (!better)
            break;
        start = better;
    }
    const unsigned first = explorer->runs->len;
    explorer_vary(explorer, start);
    for (unsigned i = first, last = explorer->runs->len; i < last; i++)
        judge_all(inquiry, explorer_run_at(explorer, i));
}

GPtrArray *search_memory_faults(Arena *arena, const LaunchConstraints *constraints,
                                const DefiniteAssignment *assignment, bool may_race) {
    const bool has_local_memory = assignment->has_local_memory;
    g_autoptr(Arena) own = arena_new();
    const RunChecks watch = {.races = may_race && has_local_memory,
                             .reductions = has_local_memory,
                             .ignores_neighbours = has_local_memory};
    Inquiry inquiry = {own, assignment, explorer_new(own, constraints, watch), arena_ptr_array(arena)};
    inquiry.explorer->last_step = has_local_memory ? STEPS_WITH_LOCAL_MEMORY : STEPS_WITHOUT;
    explorer_begin(inquiry.explorer);
    if (inquiry.explorer->runs->len)
        inquire(&inquiry);
    if (inquiry.faults->len)
        arena_own(arena, g_steal_pointer(&own), (GDestroyNotify)arena_free);
    return inquiry.faults;
}
