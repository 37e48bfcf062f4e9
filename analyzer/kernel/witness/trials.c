#include "analyzer/kernel/witness/trials.h"

#include "analyzer/ir/launch_spec.h"
#include "analyzer/kernel/witness/judge.h"
#include "analyzer/kernel/witness/sizes.h"

#include <string.h>

enum {
    STEPS_OF_FIRST_RUN = 250000,
    STEPS_OF_RUN = 30000, // And, for each work-item of a group:
    STEPS_OF_ITEM = 1500,
    MAX_STEPS_OF_RUN = 500000,

    STEPS_OF_STAGE = 60000,
    STEPS_OF_VARIATIONS = 600000,
    STEPS_OF_UNLIKELY_CURES = 1500000,

    MIXED_PLANS_IN_HUNT = 4,
    MIXED_PLANS_IN_CHALLENGE = 60,
};

static const Marks EVERY_ARGUMENT = ~0U << FIRST_ARGUMENT_BIT;

static guint hash_plan(const void *key) {
    const LaunchPlan *plan = key;
    uint64_t hash = scramble(plan->data, plan->local_size[0] * 1024 + plan->local_size[1]);
    for (unsigned i = 0; i < ARGUMENT_BITS; i++)
        hash = scramble(hash, plan->levels[i]);
    return (guint)hash;
}

static gboolean plans_equal(const void *first, const void *second) {
    const LaunchPlan *a = first;
    const LaunchPlan *b = second;
    return memcmp(a->local_size, b->local_size, sizeof a->local_size) == 0 &&
           a->is_one_group == b->is_one_group && a->passes_id_threshold == b->passes_id_threshold &&
           a->data == b->data && memcmp(a->levels, b->levels, sizeof a->levels) == 0 &&
           a->scaled_floats == b->scaled_floats;
}

Trials *trials_new(Arena *arena, const LaunchConstraints *constraints, Watch watch) {
    Trials *trials = ARENA_NEW(arena, Trials);
    *trials = (Trials){
        .arena = arena,
        .constraints = constraints,
        .watch = watch,
        .program = program_new(arena, constraints->kernel),
        .sizes = sizes_worth_trying(arena, constraints),
        .attempts = arena_ptr_array(arena),
        .planned = arena_hash_table(arena, hash_plan, plans_equal),
    };
    return trials;
}

// Whether `trial` would go as `run` did: it differs only in what steered nothing there.
static bool repeats_run(const Trial *trial, const Run *run) {
    const Launch *a = &trial->launch;
    const Launch *b = &run->trial.launch;
    if (memcmp(a->local_size, b->local_size, sizeof a->local_size) != 0 ||
        memcmp(a->global_size, b->global_size, sizeof a->global_size) != 0)
        return false;
    if (trial->data.kind != run->trial.data.kind && run_depends_on_data(run))
        return false;
    for (unsigned i = 0; i < a->arg_count; i++)
        if ((run->steering & mark_of_argument(i)) && a->args[i].value && b->args[i].value &&
            memcmp(a->args[i].value, b->args[i].value, a->args[i].size) != 0)
            return false;
    return true;
}

static bool is_known_trial(const Trials *trials, const Trial *trial, Goal goal) {
    for (unsigned i = 0; i < trials->attempts->len; i++) {
        const Run *run = trials_attempt(trials, i)->run;
        if (repeats_run(trial, run) &&
            (!run->is_interrupted || (goal.has_shown && goal.has_shown(run, goal.data))))
            return true;
    }
    return false;
}

static bool is_spent(const Trials *trials) {
    return trials->steps >= trials->step_limit;
}

// The run of `plan`, or NULL if it is impossible, would show nothing new, or is past the budget.
static const Run *pursue(Trials *trials, LaunchPlan plan, Goal goal) {
    if (is_spent(trials) || g_hash_table_contains(trials->planned, &plan))
        return NULL;
    Attempt *attempt = ARENA_NEW(trials->arena, Attempt);
    attempt->plan = plan;
    if (!goal.has_shown) // Otherwise a later suspicion may need more of the same run.
        g_hash_table_add(trials->planned, &attempt->plan);

    Trial trial;
    if (!plan_realize(trials->arena, trials->constraints, &plan, &trial, &trials->steps) ||
        is_known_trial(trials, &trial, goal))
        return NULL;

    trial.watch = trials->watch;
    const uint64_t *local = trial.launch.local_size;
    const uint64_t budget =
        trials->run_steps + STEPS_OF_ITEM * local[0] * local[1] * local[2] * trial.launch.dimensions;
    const Run *run = attempt->run = run_trial(trials->program, &trial, MIN(budget, MAX_STEPS_OF_RUN), goal);
    g_ptr_array_add(trials->attempts, attempt);
    trials->steps += run->steps;
    trials->steering |= run->steering;
    trials->loop_tests |= run->loop_tests;
    return run;
}

static const Run *attempt_plan(Trials *trials, LaunchPlan plan) {
    return pursue(trials, plan, (Goal){0});
}

static LaunchPlan with_size(LaunchPlan plan, const Trials *trials, unsigned index) {
    memcpy(plan.local_size, g_array_index(trials->sizes, GroupSize, index).size, sizeof plan.local_size);
    return plan;
}

static LaunchPlan with_data(LaunchPlan plan, DataKind data) {
    plan.data = data;
    return plan;
}

// A loop that runs to a far bound would use up the run's steps.
static LaunchPlan with_level(LaunchPlan plan, const Trials *trials, Marks arguments, Level level) {
    return plan_with_level(plan, level == LEVEL_FAR ? arguments & ~trials->loop_tests : arguments, level);
}

// Each argument that steers gets a level of its own, with the early levels the more likely.
static LaunchPlan with_mixed_levels(LaunchPlan plan, const Trials *trials, unsigned seed) {
    for (unsigned i = 0; i < ARGUMENT_BITS; i++) {
        const uint64_t random = scramble(scramble(0, seed), i);
        const uint64_t level = (random >> 8) % (random % 2 ? LEVEL_TWICE_GLOBAL + 1 : LEVEL_ZERO);
        plan = with_level(plan, trials, trials->steering & mark_of_argument(i), (Level)level);
    }
    return plan;
}

// The first plan so far that fits the kernel's arrays and gets through its barriers; else `fallback`.
static LaunchPlan soundest_plan(const Trials *trials, LaunchPlan fallback) {
    for (unsigned i = 0; i < trials->attempts->len; i++) {
        const Attempt *attempt = trials->attempts->pdata[i];
        if (!attempt->run->overruns && !attempt->run->split)
            return attempt->plan;
    }
    return fallback;
}

static bool all_overrun(const Trials *trials) {
    for (unsigned i = 0; i < trials->attempts->len; i++)
        if (!trials_attempt(trials, i)->run->overruns)
            return false;
    return true;
}

// Each stage of the hunt has a budget of its own, so that a costly one does not crowd out the next.
static void begin_stage(Trials *trials) {
    trials->step_limit = trials->steps + STEPS_OF_STAGE;
    trials->run_steps = trials->attempts->len ? STEPS_OF_RUN : STEPS_OF_FIRST_RUN;
}

void trials_sample(Trials *trials) {
    const LaunchPlan plans[] = {with_size((LaunchPlan){.data = DATA_VARIED}, trials, 0),
                                {.local_size = {1, 1, 1}},
                                {.local_size = {64, 4, 1}}};
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        begin_stage(trials);
        trials->run_steps = STEPS_OF_FIRST_RUN;
        attempt_plan(trials, plans[i]);
    }
}

static void hunt_at_thresholds(Trials *trials, LaunchPlan base) {
    double constant = 0;
    if (thresholds_pick(base.thresholds, MARK_DATA, 0, &constant))
        attempt_plan(trials, with_data(base, DATA_CRITICAL));
    attempt_plan(trials, plan_with_level(base, EVERY_ARGUMENT, LEVEL_THRESHOLD));
    attempt_plan(trials, plan_with_level(base, EVERY_ARGUMENT, LEVEL_PAST_THRESHOLD));
    if (!thresholds_pick(base.thresholds, MARK_GROUP_ID, 0, &constant))
        return;
    base.passes_id_threshold = true;
    for (unsigned i = 0; i < trials->sizes->len; i++)
        if (g_array_index(trials->sizes, GroupSize, i).is_likely)
            attempt_plan(trials, with_size(base, trials, i));
}

static void hunt_at_small_levels(Trials *trials, LaunchPlan base) {
    static const Level levels[] = {LEVEL_TWICE_GLOBAL, LEVEL_THREE, LEVEL_ONE, LEVEL_ZERO};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        attempt_plan(trials, plan_with_level(base, EVERY_ARGUMENT, levels[i]));
    for (unsigned i = 1; i < trials->sizes->len && all_overrun(trials); i++)
        attempt_plan(trials, with_size(base, trials, i));
}

static void hunt_with_ragged_work(Trials *trials, LaunchPlan base) {
    attempt_plan(trials, plan_with_level(base, EVERY_ARGUMENT, LEVEL_RAGGED));
}

static void hunt_in_other_data(Trials *trials, LaunchPlan base) {
    for (DataKind data = DATA_ONES; data <= DATA_ZEROS; data++)
        attempt_plan(trials, with_data(base, data));
}

static void hunt_at_other_sizes(Trials *trials, LaunchPlan base) {
    for (unsigned i = 1; i < trials->sizes->len; i++)
        if (g_array_index(trials->sizes, GroupSize, i).is_likely)
            attempt_plan(trials, with_size(base, trials, i));
    for (unsigned seed = 0; seed < MIXED_PLANS_IN_HUNT; seed++)
        attempt_plan(trials, with_mixed_levels(base, trials, seed));
}

static void run_stage(Trials *trials, void (*hunt)(Trials *trials, LaunchPlan base), LaunchPlan base) {
    begin_stage(trials);
    hunt(trials, base);
}

void trials_hunt(Trials *trials) {
    LaunchPlan base = with_size((LaunchPlan){0}, trials, 0);
    begin_stage(trials);
    const Run *first = attempt_plan(trials, base);
    if (first && run_is_proof(trials->constraints, first))
        return;
    run_stage(trials, hunt_with_ragged_work, base);
    run_stage(trials, hunt_at_small_levels, base);

    base = soundest_plan(trials, base);
    base.thresholds = first ? &first->thresholds : NULL;
    run_stage(trials, hunt_in_other_data, base);
    run_stage(trials, hunt_at_thresholds, base);
    run_stage(trials, hunt_at_other_sizes, base);
}

typedef struct {
    Trials *trials;
    LaunchPlan base;
    Marks addresses;
    const Judge *judge;
} Challenge;

static bool clears(const Judge *judge, const Run *run) {
    return !run->is_interrupted && judge->clears(run, judge->data);
}

const Attempt *trials_find_clearing(const Trials *trials, const Judge *judge) {
    for (unsigned i = 0; i < trials->attempts->len; i++)
        if (clears(judge, trials_attempt(trials, i)->run))
            return trials_attempt(trials, i);
    return NULL;
}

static bool is_cleared_by(const Challenge *challenge, LaunchPlan plan) {
    const Judge *judge = challenge->judge;
    const Run *run = pursue(challenge->trials, plan, (Goal){judge->upholds, judge->data});
    return run && clears(judge, run);
}

// All the arguments in the addresses at one level, with the others as they were or at that level too.
static bool try_common_levels(const Challenge *challenge, LaunchPlan plan, Level last) {
    const Trials *trials = challenge->trials;
    for (Level level = LEVEL_GLOBAL; level <= last; level++)
        if (is_cleared_by(challenge, with_level(plan, trials, challenge->addresses, level)) ||
            is_cleared_by(challenge, with_level(plan, trials, trials->steering, level)))
            return true;
    return false;
}

static bool try_single_arguments(const Challenge *challenge, LaunchPlan plan, Marks arguments, Level last) {
    for (Level level = LEVEL_GLOBAL; level <= last; level++)
        for (unsigned i = 0; i < ARGUMENT_BITS; i++)
            if (is_cleared_by(challenge,
                              with_level(plan, challenge->trials, arguments & mark_of_argument(i), level)))
                return true;
    return false;
}

// Far strides, which keep rows apart, beside loops and extents at each of the small levels.
static bool try_far_strides(const Challenge *challenge) {
    const Trials *trials = challenge->trials;
    for (Level level = LEVEL_GLOBAL; level <= LEVEL_TWICE_LOCAL; level++) {
        const LaunchPlan small = with_level(challenge->base, trials, trials->steering, level);
        const LaunchPlan short_loops = with_level(challenge->base, trials, trials->loop_tests, level);
        if (is_cleared_by(challenge, with_level(small, trials, challenge->addresses, LEVEL_FAR)) ||
            is_cleared_by(challenge, short_loops))
            return true;
    }
    return false;
}

static bool try_sizes(const Challenge *challenge) {
    const Trials *trials = challenge->trials;
    for (unsigned i = 0; i < trials->sizes->len; i++) {
        const LaunchPlan plan = with_size(challenge->base, trials, i);
        if (is_cleared_by(challenge, plan) ||
            is_cleared_by(challenge, with_level(plan, trials, challenge->addresses, LEVEL_FAR)) ||
            is_cleared_by(challenge, with_level(plan, trials, trials->steering, LEVEL_GLOBAL)))
            return true;
    }
    return false;
}

static bool try_mixed_levels(const Challenge *challenge) {
    for (unsigned seed = 0; seed < MIXED_PLANS_IN_CHALLENGE; seed++)
        if (is_cleared_by(challenge, with_mixed_levels(challenge->base, challenge->trials, seed)))
            return true;
    return false;
}

static bool try_likely_cures(const Challenge *challenge) {
    LaunchPlan one_group = challenge->base;
    one_group.is_one_group = true;
    return try_common_levels(challenge, challenge->base, LEVEL_TWO) || is_cleared_by(challenge, one_group) ||
           try_single_arguments(challenge, challenge->base, challenge->addresses, LEVEL_ONE) ||
           try_far_strides(challenge) || try_sizes(challenge);
}

static bool try_unlikely_cures(const Challenge *challenge) {
    const Trials *trials = challenge->trials;
    const LaunchPlan far = with_level(challenge->base, trials, challenge->addresses, LEVEL_FAR);
    return try_common_levels(challenge, challenge->base, LEVEL_THREE) ||
           try_single_arguments(challenge, challenge->base, challenge->addresses, LEVEL_THREE) ||
           try_single_arguments(challenge, far, challenge->addresses, LEVEL_ONE) ||
           try_single_arguments(challenge, challenge->base, trials->steering, LEVEL_ONE) ||
           try_mixed_levels(challenge);
}

ChallengeOutcome trials_challenge(Trials *trials, const Attempt *attempt, Marks addresses,
                                  const Judge *judge) {
    Challenge near = {trials, attempt->plan, marks_arguments(addresses), judge};
    near.base.scaled_floats = near.addresses;
    // The suspect launch may be odd in several ways at once, so the plainest is a second place to start from.
    Challenge plain = near;
    plain.base = plan_with_level(plain.base, EVERY_ARGUMENT, LEVEL_GLOBAL);

    // A run that stops short of the suspect accesses can clear nothing.
    trials->run_steps = STEPS_OF_RUN + 2 * attempt->run->steps;
    trials->step_limit = trials->last_step;
    if (try_likely_cures(&plain) || try_likely_cures(&near))
        return CHALLENGE_CLEARED;
    const bool is_unfinished = is_spent(trials);
    trials->step_limit = MIN(trials->last_step, trials->steps + STEPS_OF_UNLIKELY_CURES);
    if (try_unlikely_cures(&plain) || try_unlikely_cures(&near))
        return CHALLENGE_CLEARED;
    return is_unfinished ? CHALLENGE_UNFINISHED : CHALLENGE_UPHELD;
}

void trials_begin(Trials *trials) {
    begin_stage(trials);
    LaunchPlan plan = with_size((LaunchPlan){0}, trials, 0);
    if (!trials->watch.reductions) { // Without local memory, a few work-items show all that there is.
        trials->run_steps = STEPS_OF_RUN;
        plan = trials->constraints->dimensions > 1 ? (LaunchPlan){.local_size = {2, 2, 2}} : plan;
    }
    attempt_plan(trials, plan);
}

void trials_vary(Trials *trials, const Attempt *attempt) {
    LaunchPlan base = attempt->plan;
    base.thresholds = &attempt->run->thresholds;
    trials->step_limit = trials->steps + STEPS_OF_VARIATIONS;
    trials->run_steps = attempt->run->is_cut_short ? 0 : attempt->run->steps;
    if (attempt->run->has_data_index)
        attempt_plan(trials, with_data(base, DATA_LARGE));
    // Where the steps do not reach the end of the work, the work must end in the first group.
    const Level short_of_work = attempt->run->is_cut_short ? LEVEL_HALF_LOCAL : LEVEL_RAGGED;
    attempt_plan(trials, plan_with_level(base, attempt->run->guards, short_of_work));
    attempt_plan(trials, with_data(base, DATA_WIDE));
    double constant = 0;
    if (thresholds_pick(base.thresholds, MARK_DATA, 0, &constant))
        attempt_plan(trials, with_data(base, DATA_CRITICAL));
    if (attempt->run->has_data_index)
        attempt_plan(trials, with_data(base, DATA_ONES));
    if (trials->watch.reductions && (attempt->run->steering & MARK_DATA)) { // Every element matches a key.
        const Marks keys = attempt->run->steering & ~(attempt->run->extents | attempt->run->loop_tests);
        attempt_plan(trials, plan_with_level(with_data(base, DATA_ONES), keys, LEVEL_ONE));
    }
    base.passes_id_threshold = thresholds_pick(base.thresholds, MARK_GROUP_ID, 0, &constant);
    attempt_plan(trials, base);
}

ChallengeOutcome trials_resize(Trials *trials, const Attempt *attempt, const Judge *judge) {
    const GArray *sizes = sizes_that_may_fit(trials->arena, trials->constraints);
    const Challenge challenge = {trials, attempt->plan, 0, judge};
    trials->run_steps = STEPS_OF_RUN + 2 * attempt->run->steps;
    trials->step_limit = trials->last_step;
    for (unsigned i = 0; i < sizes->len; i++) {
        const GroupSize *size = &g_array_index(sizes, GroupSize, i);
        LaunchPlan plan = attempt->plan;
        memcpy(plan.local_size, size->size, sizeof plan.local_size);
        if (is_cleared_by(&challenge, plan) ||
            (size->is_likely && try_common_levels(&challenge, plan, LEVEL_ONE)))
            return CHALLENGE_CLEARED;
    }
    return is_spent(trials) ? CHALLENGE_UNFINISHED : CHALLENGE_UPHELD;
}
