#include "runner/confirm.h"

#include "rules/registry.h"
#include "runner/pinned.h"

enum { WITNESS_STEPS = 1 << 25 }; // For sizing buffers.

// A host may build several programs whose kernels share a name, and confirm them one by one.
static bool lies_in(const Finding *finding, const Function *kernel) {
    return g_strcmp0(finding->kernel, kernel->name) == 0 &&
           (!finding->witness || finding->witness->launch.arg_count == kernel->param_count);
}

static bool can_be_shown(const Finding *finding) {
    const RuleEntry *entry = rules_find(finding->rule);
    return entry &&
           (g_str_equal(entry->group, "sync") || g_str_equal(entry->group, "memory") || finding->witness);
}

static void try_witness(Hearing *hearing, const Finding *finding) {
    const Rig *rig = &hearing->judge->rig;
    hearing->limits = (TrialLimits){device_facts(rig->device)->max_buffer_bytes, WITNESS_STEPS};
    // More room than the witness has would hide an access that is out of bounds.
    const bool keeps_sizes = !g_str_equal(rules_find(finding->rule)->group, "sync");
    const char *problem = kernel_obstacle(rig->arena, hearing->kernel);
    Trial *trial = problem ? NULL
                           : pinned_trial(rig->arena, hearing->kernel, finding->witness, keeps_sizes,
                                          rig->options->seed, &hearing->limits, &problem);
    if (trial)
        hearing_try(hearing, rig->arena, trial, (Billing){0});
    else
        hearing_skip(hearing, problem);
}

static bool confirm_kernel(Judge *judge, const Function *kernel, GError **error) {
    Rig *rig = &judge->rig;
    const unsigned first = judge->suspects->len;
    for (unsigned i = 0; i < rig->report->findings->len; i++) {
        Finding *finding = rig->report->findings->pdata[i];
        if (lies_in(finding, kernel) && can_be_shown(finding))
            g_ptr_array_add(judge->suspects, finding);
    }
    if (!judge_has_suspects(judge, kernel))
        return true;

    Hearing hearing = {.judge = judge, .kernel = kernel, .only_confirms = true};
    for (unsigned i = first; i < judge->suspects->len; i++) {
        const Finding *finding = judge->suspects->pdata[i];
        if (!rig_open(rig, error))
            return false;
        if (finding->witness && finding->confirmation != CONFIRMATION_CONFIRMED)
            try_witness(&hearing, finding);
    }
    if (!hearing.has_ended)
        hearing_sweep(&hearing);
    hearing_close(&hearing);
    return true;
}

bool confirm_findings(Judge *judge, GError **error) {
    const GPtrArray *kernels = judge->rig.unit->kernels;
    for (unsigned i = 0; i < kernels->len; i++)
        if (!confirm_kernel(judge, kernels->pdata[i], error))
            return false;
    return true;
}
