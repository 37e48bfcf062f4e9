#include "analyzer/kernel/witness/refutation.h"

#include "analyzer/kernel/witness/group_sizes.h"

#include <string.h>

enum { STEPS_OF_UNLIKELY_REFUTATIONS = 1500000, MIXED_PLANS_TO_REFUTE = 60 };

typedef struct {
    Explorer *explorer;
    LaunchPlan base;
    Taint addresses;
    const Refuter *refuter;
    Taint pinned; // These arguments stay as they are in `base`.
} Refutation;

static bool refutes(const Refuter *refuter, const Run *run) {
    return !run->is_interrupted && refuter->refutes(run, refuter->data);
}

const PlannedRun *explorer_find_refutation(const Explorer *explorer, const Refuter *refuter) {
    for (unsigned i = 0; i < explorer->runs->len; i++)
        if (refutes(refuter, explorer_run_at(explorer, i)->run))
            return explorer_run_at(explorer, i);
    return NULL;
}

static bool is_refuted_by(const Refutation *refutation, LaunchPlan plan) {
    const Refuter *refuter = refutation->refuter;
    for (unsigned i = 0; i < ARGUMENT_BITS; i++)
        if (refutation->pinned & argument_bit(i))
            plan.presets[i] = refutation->base.presets[i];
    const Run *run = explorer_run_until(refutation->explorer, plan,
                                        (Goal){refuter->reproduces, refuter->data, refuter->milestone});
    return run && refutes(refuter, run);
}

// All the arguments in the addresses at one preset, with the others as they were or at that preset too.
static bool try_common_presets(const Refutation *refutation, LaunchPlan plan, ArgumentPreset last) {
    const Explorer *explorer = refutation->explorer;
    for (ArgumentPreset preset = PRESET_GLOBAL; preset <= last; preset++)
        if (is_refuted_by(refutation,
                          plan_with_bounded_preset(plan, explorer, refutation->addresses, preset)) ||
            is_refuted_by(refutation, plan_with_bounded_preset(plan, explorer, explorer->steering, preset)))
            return true;
    return false;
}

static bool try_single_arguments(const Refutation *refutation, LaunchPlan plan, Taint arguments,
                                 ArgumentPreset last) {
    for (ArgumentPreset preset = PRESET_GLOBAL; preset <= last; preset++)
        for (unsigned i = 0; i < ARGUMENT_BITS; i++)
            if (is_refuted_by(refutation, plan_with_bounded_preset(plan, refutation->explorer,
                                                                   arguments & argument_bit(i), preset)))
                return true;
    return false;
}

// An extent is an argument that a guard compares with an id. The others in an address are strides or offsets.
static LaunchPlan with_far_strides(LaunchPlan plan, const Explorer *explorer, Taint addresses, bool nests) {
    plan.nests_strides = nests;
    return plan_with_bounded_preset(plan, explorer, addresses & ~explorer->roles.extents, PRESET_FAR);
}

// Strides that do not overlap, beside the extents as they are and at whole groups that leave some to spare.
static bool try_layouts(const Refutation *refutation) {
    const Explorer *explorer = refutation->explorer;
    const LaunchPlan plans[] = {
        refutation->base,
        plan_with_bounded_preset(refutation->base, explorer, explorer->roles.extents, PRESET_LOCAL)};
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++)
        if (is_refuted_by(refutation, with_far_strides(plans[i], explorer, refutation->addresses, false)) ||
            is_refuted_by(refutation, with_far_strides(plans[i], explorer, refutation->addresses, true)))
            return true;
    return false;
}

// Far strides, which keep rows apart, beside loops and extents at each of the small presets.
static bool try_far_strides(const Refutation *refutation) {
    const Explorer *explorer = refutation->explorer;
    for (ArgumentPreset preset = PRESET_GLOBAL; preset <= PRESET_TWICE_LOCAL; preset++) {
        const LaunchPlan small =
            plan_with_bounded_preset(refutation->base, explorer, explorer->steering, preset);
        const LaunchPlan short_loops =
            plan_with_bounded_preset(refutation->base, explorer, explorer->loop_tests, preset);
        if (is_refuted_by(refutation,
                          plan_with_bounded_preset(small, explorer, refutation->addresses, PRESET_FAR)) ||
            is_refuted_by(refutation, short_loops))
            return true;
    }
    return false;
}

static bool try_sizes(const Refutation *refutation) {
    const Explorer *explorer = refutation->explorer;
    for (unsigned i = 0; i < explorer->sizes->len; i++) {
        const LaunchPlan plan = plan_with_size(refutation->base, explorer, i);
        LaunchPlan one_group = plan;
        one_group.is_one_group = true;
        if (is_refuted_by(refutation, plan) ||
            is_refuted_by(refutation,
                          plan_with_bounded_preset(plan, explorer, refutation->addresses, PRESET_FAR)) ||
            is_refuted_by(refutation, with_far_strides(plan, explorer, refutation->addresses, false)) ||
            (explorer->constraints->dimensions > 1 && is_refuted_by(refutation, one_group)) ||
            is_refuted_by(refutation,
                          plan_with_bounded_preset(plan, explorer, explorer->steering, PRESET_GLOBAL)))
            return true;
    }
    return false;
}

static bool try_mixed_presets(const Refutation *refutation) {
    for (unsigned seed = 0; seed < MIXED_PLANS_TO_REFUTE; seed++)
        if (is_refuted_by(refutation, plan_with_mixed_presets(refutation->base, refutation->explorer, seed)))
            return true;
    return false;
}

static bool try_likely_refutations(const Refutation *refutation) {
    LaunchPlan one_group = refutation->base, far_offset = refutation->base;
    one_group.is_one_group = true;
    far_offset.has_far_offset = true;
    return try_common_presets(refutation, refutation->base, PRESET_TWO) ||
           is_refuted_by(refutation, one_group) || is_refuted_by(refutation, far_offset) ||
           try_layouts(refutation) ||
           try_single_arguments(refutation, refutation->base, refutation->addresses, PRESET_ONE) ||
           try_far_strides(refutation) || try_sizes(refutation);
}

static bool try_unlikely_refutations(const Refutation *refutation) {
    const Explorer *explorer = refutation->explorer;
    const LaunchPlan far =
        plan_with_bounded_preset(refutation->base, explorer, refutation->addresses, PRESET_FAR);
    return try_common_presets(refutation, refutation->base, PRESET_THREE) ||
           try_single_arguments(refutation, refutation->base, refutation->addresses, PRESET_THREE) ||
           try_single_arguments(refutation, far, refutation->addresses, PRESET_ONE) ||
           try_single_arguments(refutation, refutation->base, explorer->steering, PRESET_ONE) ||
           try_mixed_presets(refutation);
}

RefutationOutcome explorer_refute(Explorer *explorer, const PlannedRun *planned, Taint addresses,
                                  const Refuter *refuter) {
    Refutation near = {explorer, planned->plan, taint_arguments(addresses), refuter, refuter->options};
    near.base.scaled_floats |= near.addresses;
    // The candidate's launch may be odd in several ways at once, so the plainest is a second place to start
    // from.
    Refutation plain = near, unpinned = near;
    plain.base = plan_with_preset(near.base, TAINT_ARGUMENTS & ~near.pinned, PRESET_GLOBAL);
    unpinned.base = plan_with_preset(near.base, TAINT_ARGUMENTS, PRESET_GLOBAL);
    unpinned.pinned = 0;

    explorer_budget_reruns(explorer, planned->run);
    // Where the plainest launch neither shows the candidate nor refutes it, those near it seldom do either.
    const bool is_plain_telling =
        !refuter->reproduces || refuter->reproduces(explorer_run_at(explorer, 0)->run, refuter->data);
    if ((is_plain_telling && try_likely_refutations(&plain)) || try_likely_refutations(&near))
        return CANDIDATE_REFUTED;
    const bool is_unfinished = explorer_is_spent(explorer);
    if ((!is_plain_telling && try_likely_refutations(&plain)) ||
        (near.pinned && try_likely_refutations(&unpinned)))
        return CANDIDATE_REFUTED;
    explorer->step_limit = MIN(explorer->last_step, explorer->steps + STEPS_OF_UNLIKELY_REFUTATIONS);
    if (try_unlikely_refutations(&plain) || try_unlikely_refutations(&near))
        return CANDIDATE_REFUTED;
    return is_unfinished ? CANDIDATE_UNDECIDED : CANDIDATE_STANDS;
}

const Run *explorer_lay_out(Explorer *explorer, const PlannedRun *planned, Taint addresses) {
    explorer_budget_reruns(explorer, planned->run);
    return explorer_run_until(explorer, with_far_strides(planned->plan, explorer, addresses, true),
                              (Goal){0});
}

RefutationOutcome explorer_resize(Explorer *explorer, const PlannedRun *planned, const Refuter *refuter) {
    const GArray *sizes = sizes_that_may_fit(explorer->arena, explorer->constraints);
    const Refutation refutation = {explorer, planned->plan, 0, refuter, 0};
    explorer_budget_reruns(explorer, planned->run);
    for (unsigned i = 0; i < sizes->len; i++) {
        const GroupSize *size = &g_array_index(sizes, GroupSize, i);
        LaunchPlan plan = planned->plan;
        memcpy(plan.local_size, size->size, sizeof plan.local_size);
        if (is_refuted_by(&refutation, plan) ||
            (size->is_likely && try_common_presets(&refutation, plan, PRESET_ONE)))
            return CANDIDATE_REFUTED;
    }
    return explorer_is_spent(explorer) ? CANDIDATE_UNDECIDED : CANDIDATE_STANDS;
}
