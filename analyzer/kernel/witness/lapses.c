#include "analyzer/kernel/witness/lapses.h"

#include "analyzer/kernel/witness/trials.h"

#include <string.h>

enum { MAX_FAULTS = 8, MAX_MOVES = 3, STEPS_WITH_LOCAL_MEMORY = 14000000, STEPS_WITHOUT = 1500000 };

typedef struct {
    Arena *arena;
    const UnsetSurvey *survey;
    Trials *trials;
    GPtrArray *faults;
} Inquiry;

typedef struct {
    const Run *run;
    const Incident *incident;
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
    return memcmp(a->trial.launch.local_size, b->trial.launch.local_size,
                  sizeof a->trial.launch.local_size) == 0;
}

static bool reaches(const Run *run, const Site *site) {
    const Coverage *coverage = site ? run_coverage(run, site) : NULL;
    return !coverage || coverage->is_reached || coverage->went[0] || coverage->went[1];
}

// Whether `run` shows the same fault, or one that leaves no room to judge it.
static bool shows_fault(const Run *run, const Incident *suspect) {
    for (unsigned i = 0; i < run->incidents->len; i++) {
        const Incident *incident = run->incidents->pdata[i];
        const bool is_as_grave = suspect->kind == FAULT_OUT_OF_BOUNDS
                                     ? incident->kind == suspect->kind && incident->site == suspect->site
                                     : incident->kind <= suspect->kind || !is_of_copy(suspect->kind);
        if ((incident->has_effect || run->is_cut_short) && is_as_grave &&
            incident->memory.variable == suspect->memory.variable)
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
static bool outgrows_list(const Run *run, const Incident *incident) {
    return incident->kind == FAULT_OUT_OF_BOUNDS && (incident->addresses & MARK_ATOMIC) &&
           !run_coverage(run, incident->site)->repeats && !marks_arguments(run->quotas | incident->addresses);
}

static bool clears(const Run *run, const void *data) {
    const Charge *charge = data;
    const Incident *incident = charge->incident;
    const bool has_other_data =
        run->trial.data.kind != charge->run->trial.data.kind && run_depends_on_data(run);
    if (has_other_data || (run->split && !charge->run->split) || shows_fault(run, incident))
        return false;
    if (outgrows_list(charge->run, incident) && have_one_size(run, charge->run))
        return false;
    // A large group may run out of steps on the way, and may be the very one that the kernel is meant for.
    if (run->is_cut_short && !charge->keeps_guards && !have_one_size(run, charge->run))
        return true;
    return reaches(run, incident->site) && reaches(run, incident->partner_site) &&
           (run->has_reduction || !is_of_reduction(incident->kind)) &&
           (!charge->keeps_guards || keeps_guards(run, charge->run));
}

static bool upholds(const Run *run, const void *data) {
    return shows_fault(run, ((const Charge *)data)->incident);
}

// Whether a group of the same size is sound in another run, so that a test is what leaves the value unset.
static bool is_due_to_guard(const Inquiry *inquiry, const Run *suspect, const Incident *incident) {
    for (unsigned i = 0; i < inquiry->trials->attempts->len; i++) {
        const Run *run = trials_attempt(inquiry->trials, i)->run;
        if (!run->is_interrupted && have_one_size(run, suspect) &&
            clears(run, &(Charge){run, incident, false}))
            return true;
    }
    return false;
}

static bool has_conflict(const Run *run, const Variable *array) {
    for (unsigned i = 0; i < run->conflicts->len; i++) {
        const Conflict *conflict = run->conflicts->pdata[i];
        if (conflict->race.array == array && conflict->harm != HARM_SAME_VALUE)
            return true;
    }
    return false;
}

static bool has_graver_incident(const Run *run, const Incident *suspect) {
    for (unsigned i = 0; i < run->incidents->len; i++) {
        const Incident *incident = run->incidents->pdata[i];
        if (incident->has_effect && incident->kind < suspect->kind &&
            (incident->memory.variable == suspect->memory.variable || incident->kind == FAULT_OUT_OF_BOUNDS))
            return true;
    }
    return false;
}

static bool is_credible(const Run *run, const Incident *incident) {
    const FaultKind kind = incident->kind;
    if (!incident->has_effect || has_graver_incident(run, incident))
        return false;
    if (is_of_copy(kind))
        return true;
    if (run->has_sub_groups)
        return false;
    return kind == FAULT_OUT_OF_BOUNDS || kind == FAULT_UNSET_PRIVATE ||
           (!run->split && !run->overruns && !has_conflict(run, incident->memory.variable));
}

static bool is_known(const Inquiry *inquiry, const Incident *incident) {
    for (unsigned i = 0; i < inquiry->faults->len; i++) {
        const Fault *fault = inquiry->faults->pdata[i];
        const bool is_one_copy = incident->kind == FAULT_COPY_UNAWAITED &&
                                 fault->memory.partner.expr == incident->memory.action.expr;
        if (fault->memory.variable == incident->memory.variable || is_one_copy)
            return true;
    }
    return false;
}

// Whether assumptions gave these arguments one value in every run.
static bool are_pinned(const Trials *trials, const Run *run, Marks arguments) {
    const Launch *launch = &run->trial.launch;
    for (unsigned i = 0; i < trials->attempts->len; i++)
        for (unsigned k = 0; k < launch->arg_count; k++) {
            const uint8_t *other = trials_attempt(trials, i)->run->trial.launch.args[k].value;
            if ((arguments & mark_of_argument(k)) && other &&
                memcmp(other, launch->args[k].value, launch->args[k].size) != 0)
                return false;
        }
    return true;
}

// Arguments that lay an array out may need values in a relation that no search would hit on.
static bool hangs_on_layout(const Inquiry *inquiry, const Charge *charge) {
    const Incident *incident = charge->incident;
    return marks_arguments(incident->addresses) && !is_of_copy(incident->kind) &&
           !incident->is_never_written && !charge->keeps_guards &&
           !are_pinned(inquiry->trials, charge->run, incident->addresses);
}

static bool survives_challenge(Trials *trials, const Attempt *attempt, const Judge *judge) {
    if (trials->steps >= trials->last_step)
        return false;
    const bool may_depend_on_size = trials->watch.reductions && !((const Charge *)judge->data)->keeps_guards;
    if (may_depend_on_size && trials_resize(trials, attempt, judge) != CHALLENGE_UPHELD)
        return false;
    return trials_challenge(trials, attempt, attempt->run->steering, judge) != CHALLENGE_CLEARED;
}

static void add_fault(Inquiry *inquiry, const Run *run, const Incident *incident) {
    const MemoryFault *memory = &incident->memory;
    const WorkItem other = incident->kind == FAULT_COPY_MISMATCH ? memory->partner.item : memory->action.item;
    Fault *fault = run_fault(inquiry->arena, run, incident->kind, run->steering, memory->action.item, other);
    fault->memory = *memory;
    g_ptr_array_add(inquiry->faults, fault);
}

static bool is_sure(const Inquiry *inquiry, const Incident *incident) {
    for (unsigned i = 0; i < inquiry->survey->sure_reads->len; i++)
        if (g_array_index(inquiry->survey->sure_reads, MemoryFault, i).action.expr == incident->site->expr)
            return true;
    return false;
}

// Returns a launch that is free of the incident, or NULL.
static const Attempt *judge_incident(Inquiry *inquiry, const Attempt *attempt, const Incident *incident) {
    if (is_sure(inquiry, incident)) {
        add_fault(inquiry, attempt->run, incident);
        return NULL;
    }
    const Charge charge = {attempt->run, incident,
                           is_unset(incident->kind) && is_due_to_guard(inquiry, attempt->run, incident)};
    const Judge judge = {clears, upholds, &charge};
    if (!trials_find_clearing(inquiry->trials, &judge) &&
        survives_challenge(inquiry->trials, attempt, &judge) && !hangs_on_layout(inquiry, &charge))
        add_fault(inquiry, attempt->run, incident);
    return trials_find_clearing(inquiry->trials, &judge);
}

// Returns a launch that suits the kernel better than `attempt`, or NULL.
static const Attempt *judge_all(Inquiry *inquiry, const Attempt *attempt) {
    const Attempt *better = NULL;
    for (unsigned i = 0; i < attempt->run->incidents->len && inquiry->faults->len < MAX_FAULTS; i++) {
        const Incident *incident = attempt->run->incidents->pdata[i];
        if (!is_credible(attempt->run, incident) || is_known(inquiry, incident))
            continue;
        const Attempt *sound = judge_incident(inquiry, attempt, incident);
        better = better ? better : sound;
    }
    return better;
}

// First finds a launch that the kernel was meant for. Only there does it send the author's tests the other
// way.
static void inquire(Inquiry *inquiry) {
    Trials *trials = inquiry->trials;
    const Attempt *start = trials_attempt(trials, 0);
    for (unsigned i = 0; i < MAX_MOVES; i++) {
        const Attempt *better = judge_all(inquiry, start);
        if (!better)
            break;
        start = better;
    }
    const unsigned first = trials->attempts->len;
    trials_vary(trials, start);
    for (unsigned i = first, last = trials->attempts->len; i < last; i++)
        judge_all(inquiry, trials_attempt(trials, i));
}

GPtrArray *lapses_search(Arena *arena, const LaunchConstraints *constraints, const UnsetSurvey *survey,
                         bool may_race) {
    const bool has_local_memory = survey->has_local_memory;
    g_autoptr(Arena) own = arena_new();
    const Watch watch = {.races = may_race && has_local_memory,
                         .reductions = has_local_memory,
                         .ignores_neighbours = has_local_memory};
    Inquiry inquiry = {own, survey, trials_new(own, constraints, watch), arena_ptr_array(arena)};
    inquiry.trials->last_step = has_local_memory ? STEPS_WITH_LOCAL_MEMORY : STEPS_WITHOUT;
    trials_begin(inquiry.trials);
    if (inquiry.trials->attempts->len)
        inquire(&inquiry);
    if (inquiry.faults->len)
        arena_own(arena, g_steal_pointer(&own), (GDestroyNotify)arena_free);
    return inquiry.faults;
}
