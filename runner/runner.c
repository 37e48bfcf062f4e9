#include "runner/runner.h"

#include "analyzer/core/error.h"
#include "runner/confirm.h"
#include "runner/sim.h"

static bool has_ensure(const Function *kernel) {
    return kernel->spec->ensure_count + kernel->spec->final_ensure_count > 0;
}

static bool run_kernel(Judge *judge, const Function *kernel, GError **error) {
    report_kernel(judge->rig.report, kernel->name, kernel->loc);
    if (!judge_prepare(judge, error))
        return false;
    if (judge->does_not_build)
        return true;
    Hearing hearing = {.judge = judge, .kernel = kernel};
    hearing_sweep(&hearing);
    hearing_close(&hearing);
    if (hearing.completed > 0 && !has_ensure(kernel) && !hearing.has_ended)
        rig_notice(&judge->rig, "'%s' has no `ensure` line, so its results were not tested", kernel->name);
    return true;
}

bool runner_run(Arena *arena, const Unit *unit, const RunOptions *options, Report *report, GError **error) {
    const char *path = unit->source->path;
    Judge judge = judge_new(rig_new(arena, unit, path, options, report));
    bool ok = judge_prepare(&judge, error);
    for (unsigned i = 0; ok && i < unit->kernels->len; i++)
        ok = run_kernel(&judge, unit->kernels->pdata[i], error);
    if (ok && unit->kernels->len == 0 && !judge.does_not_build)
        report_add_failure(report, path, arena_printf(arena, "%s: there is no kernel to run", path));
    return judge_close(&judge, ok, error);
}

static bool run_sim(Judge *judge, const Sim *sim, GError **error) {
    const Rig *rig = &judge->rig;
    if (rig->unit->kernels->len == 0) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: %s has no kernel named '%s'", rig->path,
                    sim->program, sim->kernel);
        return false;
    }
    const Function *kernel = rig->unit->kernels->pdata[0];
    GArray *dumps = arena_array(rig->arena, sizeof(SimDump));
    Hearing hearing = {.judge = judge, .kernel = kernel};
    const char *problem = kernel_obstacle(rig->arena, kernel);
    Trial *trial = problem ? NULL
                           : sim_trial(rig->arena, sim, kernel, device_facts(rig->device)->max_buffer_bytes,
                                       dumps, error);
    if (!trial && !problem)
        return false;

    hearing.reads_buffers = dumps->len > 0;
    if (!trial ||
        !trial_patch(trial, rig->arena, rig->options->patches, rig->options->patch_count, &problem)) {
        hearing_skip(&hearing, problem);
    } else if (hearing_try(&hearing, rig->arena, trial, (Billing){.is_featured = true, .is_alone = true})) {
        for (unsigned i = 0; i < dumps->len && !rig->options->plan_folder; i++)
            sim_write_dump(rig->options->output, trial, &g_array_index(dumps, SimDump, i));
    } else if (dumps->len > 0) {
        rig_notice(rig, "nothing is dumped, since '%s' could not be run to its end", kernel->name);
    }
    hearing_close(&hearing);
    return true;
}

bool runner_run_sim(Arena *arena, const Unit *unit, const Sim *sim, const RunOptions *options, Report *report,
                    GError **error) {
    Judge judge = judge_new(rig_new(arena, unit, sim->source->path, options, report));
    for (unsigned i = 0; i < unit->kernels->len; i++)
        report_kernel(report, sim->kernel, ((const Function *)unit->kernels->pdata[i])->loc);
    const bool ok = judge_prepare(&judge, error) && (judge.does_not_build || run_sim(&judge, sim, error));
    return judge_close(&judge, ok, error);
}

bool runner_confirm(Arena *arena, const Unit *unit, const RunOptions *options, Report *report,
                    GError **error) {
    Judge judge = judge_new(rig_new(arena, unit, unit->source->path, options, report));
    bool ok = confirm_findings(&judge, error);
    for (unsigned i = 0; ok && i < unit->kernels->len; i++) {
        const Function *kernel = unit->kernels->pdata[i];
        // The device's compiler would only say again what the errors say.
        if (has_ensure(kernel) && unit->has_errors)
            rig_notice(&judge.rig, "'%s' was not run, since the file has errors", kernel->name);
        else if (has_ensure(kernel))
            ok = run_kernel(&judge, kernel, error);
    }
    return judge_close(&judge, ok, error);
}
