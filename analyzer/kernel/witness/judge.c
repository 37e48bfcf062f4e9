#include "analyzer/kernel/witness/judge.h"

#include "analyzer/ir/eval.h"

enum { SMALLEST_USUAL_GROUP = 8 };

static bool reproduces(const RaceCandidate *conflict, const Suspicion *suspicion) {
    const RaceCandidate *suspect = suspicion->conflict;
    const bool same_sites =
        (conflict->sites[0] == suspect->sites[0] && conflict->sites[1] == suspect->sites[1]) ||
        (conflict->sites[0] == suspect->sites[1] && conflict->sites[1] == suspect->sites[0]);
    return same_sites && conflict->race.array == suspect->race.array && conflict->harm >= suspicion->harm &&
           conflict->race.is_between_groups == suspect->race.is_between_groups &&
           (suspicion->is_any_kind || conflict->kind == suspect->kind);
}

bool run_upholds_conflict(const Run *run, const Suspicion *suspicion) {
    for (unsigned i = 0; i < run->conflicts->len; i++)
        if (reproduces(run->conflicts->pdata[i], suspicion))
            return true;
    return false;
}

// The first lane of an integer argument that is among `arguments`.
static bool chosen_integer(const LaunchConstraints *constraints, const Run *run, Taint arguments,
                           unsigned param, int64_t *value) {
    const Type *lane = type_lane(constraints->kernel->variables[param]->type);
    if (!(arguments & taint_of_argument(param)) || lane->kind != TYPE_INT)
        return false;
    *value = scalar_load(lane, run->input.launch.args[param].value).i;
    return true;
}

static bool has_argument_below(const LaunchConstraints *constraints, const Run *run, Taint arguments,
                               int64_t bound) {
    int64_t value = 0;
    for (unsigned i = 0; i < constraints->kernel->param_count; i++)
        if (chosen_integer(constraints, run, arguments, i, &value) && value < bound)
            return true;
    return false;
}

static bool has_argument_past_launch(const LaunchConstraints *constraints, const Run *run, Taint arguments) {
    const uint64_t *global = run->input.launch.global_size;
    int64_t value = 0;
    for (unsigned i = 0; i < constraints->kernel->param_count; i++)
        if (chosen_integer(constraints, run, arguments, i, &value) &&
            value > (int64_t)MAX(global[0], MAX(global[1], global[2])))
            return true;
    return false;
}

// Whether `run` keeps the accesses apart by a choice that the suspect run did not need and nobody would make.
static bool has_idle_arguments(const LaunchConstraints *constraints, const Run *run,
                               const Suspicion *suspicion) {
    const Taint addresses = suspicion->conflict->addresses;
    if (has_argument_below(constraints, run, addresses, 1) &&
        !has_argument_below(constraints, suspicion->run, addresses, 1))
        return true;
    // An argument that ids are tested against, and that addresses are made of, is an extent that the launch
    // is meant to cover. `a[i] = a[n - 1 - i]` is not mended by launching too few work-items.
    const Taint extents = suspicion->run->guards & addresses;
    return has_argument_past_launch(constraints, run, extents) &&
           !has_argument_past_launch(constraints, suspicion->run, extents);
}

static Spread required_spread(const LaunchConstraints *constraints, const RaceCandidate *conflict) {
    if (!conflict->race.is_between_groups)
        return conflict->spread;
    Spread spread = 0;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        spread |= (Spread)constraints->wants_several_groups[d] << (MAX_DIMENSIONS + d);
    return conflict->spread & spread;
}

// Whether the access happens in `run` as it did in the run that raised the candidate.
static bool covers(const LaunchConstraints *constraints, const Run *run, const Suspicion *suspicion,
                   unsigned access) {
    const RaceCandidate *conflict = suspicion->conflict;
    const Coverage *then = run_coverage(suspicion->run, conflict->sites[access]);
    const Coverage *now = run_coverage(run, conflict->sites[access]);
    const Spread spread = then->spread & required_spread(constraints, conflict);
    const bool may_skip_passes =
        run->is_cut_short || has_argument_below(constraints, run, run->loop_tests, 2);
    const bool must_repeat = conflict->is_repeat[access] || (then->repeats && may_skip_passes);
    // `tile[(id + shift) % size]` is not mended by a shift that moves nothing.
    if ((conflict->addresses & TAINT_ROTATED) && then->is_handed_over && !now->is_handed_over)
        return false;
    return now->is_reached && (now->spread & spread) == spread && (now->repeats || !must_repeat) &&
           (then->reads_unwritten || !now->reads_unwritten);
}

bool run_clears_conflict(const LaunchConstraints *constraints, const Run *run, const Suspicion *suspicion) {
    // Data is never chosen favourably.
    const bool has_other_data =
        run->input.data.kind != suspicion->run->input.data.kind && run_depends_on_data(run);
    if (has_other_data || run->split || (run->overruns && !suspicion->run->overruns) ||
        !covers(constraints, run, suspicion, 0) || !covers(constraints, run, suspicion, 1))
        return false;
    return !run_upholds_conflict(run, suspicion) && !has_idle_arguments(constraints, run, suspicion);
}

bool split_depends_on_sizes(const DivergenceCandidate *split) {
    if (!split->branch || ((split->condition & TAINT_GROUP_ID) && split->branch->stmt->kind != STMT_LOOP))
        return false;
    return !taint_arguments(split->condition) && !(split->condition & (TAINT_DATA | TAINT_ATOMIC));
}

bool run_clears_split(const Run *run, const DivergenceCandidate *split) {
    const uint64_t *local = run->input.launch.local_size;
    if (!split_depends_on_sizes(split) || run->split || run->overruns ||
        local[0] * local[1] * local[2] < SMALLEST_USUAL_GROUP)
        return false;
    const Coverage *branch = run_coverage(run, split->branch);
    return branch->went[0] && branch->went[1];
}

bool run_is_proof(const LaunchConstraints *constraints, const Run *run) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (!constraints->local_size[d] || !constraints->group_count[d])
            return false;
    const bool had_choices = taint_arguments(run->steering) || (run->steering & TAINT_UNCERTAIN);
    const bool had_luck = run->has_atomic_stores && (run->steering & TAINT_SHARED);
    return !had_choices && !had_luck && !run->is_cut_short && !run->is_sampled && !run->is_approximate &&
           !run->split && run->conflicts->len == 0;
}
