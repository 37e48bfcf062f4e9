#include "runner/judge.h"

#include "runner/describe.h"
#include "runner/findings.h"
#include "runner/pinned.h"
#include "runner/results.h"
#include "runner/sequel.h"
#include "runner/sweep.h"

// For sizing buffers with no `arg`. A launch that the user spelled out is worth a longer wait.
enum { SWEEP_STEPS = 1 << 25, ONE_LAUNCH_STEPS = 1 << 29 };
enum { TIMED_RUNS = 5 };

// One trial, and the launches that follow it.
typedef struct {
    Hearing *hearing;
    Arena *arena;
    Billing billing;
    bool has_failed; // Something new was reported.
    bool is_spoiled; // A result was wrong, so the final one would be too.
    uint64_t nanoseconds;
} Attempt;

Judge judge_new(Rig rig) {
    return (Judge){
        .rig = rig,
        .suspects = arena_ptr_array(rig.arena),
        .faults = arena_ptr_array(rig.arena),
        .broken = arena_hash_table(rig.arena, NULL, NULL),
        .undefined = arena_hash_table(rig.arena, NULL, NULL),
        .saved = arena_hash_table(rig.arena, NULL, NULL),
    };
}

bool judge_prepare(Judge *judge, GError **error) {
    Rig *rig = &judge->rig;
    if (judge->does_not_build)
        return true;
    if (!rig_open(rig, error))
        return false;
    const Message *record = rig_build_plain(rig);
    judge->does_not_build = !record_is_done(record);
    if (record->header.kind == RECORD_ABSENT)
        report_add_failure(rig->report, rig->path, record_text(rig->arena, record, 0));
    else if (judge->does_not_build)
        report_build_failure(rig, rig->arena, record);
    return true;
}

static bool is_about(const Finding *finding, const Function *kernel) {
    return g_str_equal(finding->kernel, kernel->name);
}

bool judge_has_suspects(const Judge *judge, const Function *kernel) {
    for (unsigned i = 0; i < judge->suspects->len; i++) {
        const Finding *finding = judge->suspects->pdata[i];
        if (is_about(finding, kernel) && finding->confirmation != CONFIRMATION_CONFIRMED)
            return true;
    }
    return false;
}

void hearing_skip(Hearing *hearing, const char *reason) {
    if (hearing->skipped++ == 0)
        hearing->skip_reason = arena_strdup(hearing->judge->rig.arena, reason);
}

static void skip_trial(const Attempt *attempt, const Trial *trial, const char *reason) {
    hearing_skip(attempt->hearing,
                 arena_printf(attempt->arena, "%s (%s)", reason, describe_trial(attempt->arena, trial)));
}

// Faults

// Gives whether a static finding describes the fault.
static bool confirm_suspects(const Attempt *attempt, const Trial *trial, const RunFault *fault) {
    const Judge *judge = attempt->hearing->judge;
    bool is_described = false;
    for (unsigned i = 0; i < judge->suspects->len; i++) {
        Finding *finding = judge->suspects->pdata[i];
        if (!is_about(finding, trial->kernel) || !run_fault_confirms(fault, finding))
            continue;
        is_described = true;
        if (finding->confirmation != CONFIRMATION_CONFIRMED)
            report_confirmation(&judge->rig, attempt->arena, trial, fault, finding);
    }
    return is_described;
}

static bool is_known(const Judge *judge, const RunFault *fault) {
    for (unsigned i = 0; i < judge->faults->len; i++) {
        const RunFault *known = judge->faults->pdata[i];
        if (known->severity >= fault->severity && run_fault_same_cause(known, fault))
            return true;
    }
    return false;
}

// Then the fault is in clcheck's guess, and not in the kernel.
static bool passes_guess(const Trial *trial, const RunFault *fault) {
    const Variable *array = fault->array;
    if (fault->rule != &rule_out_of_bounds || !array || array->index >= trial->kernel->param_count ||
        trial->kernel->variables[array->index] != array)
        return false;
    return array->type->kind == TYPE_IMAGE ? !kernel_arg_spec(trial->kernel, array)
                                           : trial->origins[array->index].is_guessed;
}

static void judge_fault(Attempt *attempt, const Trial *trial, const RunFault *fault) {
    Judge *judge = attempt->hearing->judge;
    if (passes_guess(trial, fault)) {
        skip_trial(attempt, trial,
                   arena_printf(attempt->arena,
                                "the size of '%s' was guessed too small; give it an `arg` line",
                                fault->array->name));
    } else if (!confirm_suspects(attempt, trial, fault) && !attempt->hearing->only_confirms &&
               !fault->only_confirms && !is_known(judge, fault)) {
        g_ptr_array_add(judge->faults, (void *)fault);
        report_fault(&judge->rig, attempt->arena, trial, fault);
        attempt->has_failed = true;
    }
}

static void note_gaps(const Rig *rig, const Function *kernel, const GPtrArray *gaps) {
    for (unsigned i = 0; gaps && i < gaps->len; i++)
        rig_notice(rig, "not checked in '%s': %s", kernel->name, (const char *)gaps->pdata[i]);
}

static void judge_outcome(Attempt *attempt, const Trial *trial, const Execution *execution) {
    Judge *judge = attempt->hearing->judge;
    const Function *kernel = trial->kernel;
    if (execution->unchecked && (execution->plain_has_run || attempt->hearing->only_confirms))
        rig_notice(&judge->rig, "'%s' was not checked for races and memory faults: %s", kernel->name,
                   execution->unchecked);
    if (!execution->outcome)
        return;
    for (unsigned i = 0; i < judge->suspects->len; i++) {
        Finding *finding = judge->suspects->pdata[i];
        if (is_about(finding, kernel))
            finding->confirmation = MAX(finding->confirmation, CONFIRMATION_NOT_REPRODUCED);
    }
    for (unsigned i = 0; i < execution->outcome->faults->len; i++)
        judge_fault(attempt, trial, execution->outcome->faults->pdata[i]);
    const CheckedProgram *program = g_hash_table_lookup(judge->rig.checked, kernel->name);
    note_gaps(&judge->rig, kernel, program->instrumented->gaps);
    note_gaps(&judge->rig, kernel, execution->outcome->gaps);
}

// Results

static void check_ensures(Attempt *attempt, const Trial *trial, const Ensure *ensures, unsigned count) {
    Judge *judge = attempt->hearing->judge;
    for (unsigned i = 0; i < count && !judge->rig.options->plan_folder; i++) {
        const Ensure *ensure = &ensures[i];
        const char *detail = NULL;
        const bool was_broken = g_hash_table_contains(judge->broken, ensure);
        const EnsureOutcome outcome =
            was_broken ? ENSURE_FAILS
                       : ensure_check(attempt->arena, ensure, &trial->launch, trial->contents, &detail);
        attempt->is_spoiled |= outcome == ENSURE_FAILS;
        if (outcome == ENSURE_FAILS && !was_broken) {
            g_hash_table_add(judge->broken, (void *)ensure);
            g_hash_table_remove(judge->undefined, ensure);
            report_wrong_result(&judge->rig, attempt->arena, trial, ensure, detail);
            attempt->has_failed = true;
        } else if (outcome == ENSURE_UNDEFINED && !g_hash_table_contains(judge->undefined, ensure)) {
            g_hash_table_insert(
                judge->undefined, (void *)ensure,
                arena_printf(judge->rig.arena, "%s (%s)", detail, describe_trial(attempt->arena, trial)));
        }
    }
}

static bool all_are_broken(const Judge *judge, const LaunchSpec *spec) {
    const Ensure *ensures = spec->ensure_count > 0 ? spec->ensures : spec->final_ensures;
    const unsigned count = spec->ensure_count > 0 ? spec->ensure_count : spec->final_ensure_count;
    for (unsigned i = 0; i < count; i++)
        if (!g_hash_table_contains(judge->broken, &ensures[i]))
            return false;
    return count > 0;
}

static void judge_record(Attempt *attempt, const Trial *trial, const Message *record) {
    Hearing *hearing = attempt->hearing;
    const RecordKind kind = (RecordKind)record->header.kind;
    if (kind == RECORD_DONE)
        return;
    const bool is_fatal = kind == RECORD_CRASHED || kind == RECORD_TIMED_OUT;
    hearing->has_ended |= is_fatal || kind == RECORD_ABSENT;
    if (is_fatal && !hearing->only_confirms) {
        report_launch_failure(&hearing->judge->rig, attempt->arena, trial, record);
        attempt->has_failed = true;
    } else if (kind == RECORD_ABSENT) {
        rig_fail_at(&hearing->judge->rig, trial->kernel->loc, "cannot report on '%s': %s",
                    trial->kernel->name, record_text(attempt->arena, record, 0));
    } else {
        skip_trial(attempt, trial, record_text(attempt->arena, record, 0));
    }
}

static ExecutionGoal goal_of(const Attempt *attempt, const Trial *trial) {
    const Hearing *hearing = attempt->hearing;
    const RunOptions *options = hearing->judge->rig.options;
    const LaunchSpec *spec = trial->kernel->spec;
    return (ExecutionGoal){
        .runs_plain = !hearing->only_confirms,
        .reads_buffers = hearing->reads_buffers || options->save_count > 0 || spec->ensure_count > 0 ||
                         spec->repeat || spec->then || trial->previous,
        .timed_runs = options->profiles && attempt->billing.is_featured ? TIMED_RUNS : 0,
    };
}

// Gives whether the user's own kernel ran.
static bool try_stage(Attempt *attempt, Trial *trial) {
    Hearing *hearing = attempt->hearing;
    Rig *rig = &hearing->judge->rig;
    const Execution execution = execute_trial(rig, attempt->arena, trial, goal_of(attempt, trial));
    hearing->launches += execution.was_launched;
    attempt->nanoseconds += execution.nanoseconds;
    judge_outcome(attempt, trial, &execution);
    if (execution.record)
        judge_record(attempt, trial, execution.record);
    else
        skip_trial(attempt, trial, execution.unchecked);
    if (execution.plain_has_run)
        check_ensures(attempt, trial, trial->kernel->spec->ensures, trial->kernel->spec->ensure_count);
    // What a kernel prints is wanted beside a failure, or from a launch that the user spelled out.
    if (execution.record && !hearing->only_confirms && (attempt->has_failed || attempt->billing.is_alone))
        report_output(rig, attempt->arena, trial->kernel, execution.record);
    hearing->has_ended |= hearing->only_confirms && execution.unchecked;
    return execution.plain_has_run;
}

// Gives the last trial, if all of them ran.
static const Trial *try_stages(Attempt *attempt, Trial *first) {
    for (Trial *trial = first; try_stage(attempt, trial);) {
        const char *problem = NULL;
        Trial *next = sequel_next(attempt->arena, trial, attempt->hearing->judge->rig.options,
                                  &attempt->hearing->limits, &problem);
        if (problem) {
            rig_fail_at(&attempt->hearing->judge->rig, trial->kernel->loc, "cannot go on after '%s': %s (%s)",
                        trial->kernel->name, problem, describe_trial(attempt->arena, first));
            attempt->hearing->has_ended = true;
            return NULL;
        }
        if (!next)
            return trial;
        trial = next;
    }
    return NULL;
}

bool hearing_try(Hearing *hearing, Arena *arena, Trial *trial, Billing billing) {
    Judge *judge = hearing->judge;
    const RunOptions *options = judge->rig.options;
    const LaunchSpec *spec = trial->kernel->spec;
    const unsigned known_faults = judge->faults->len, skipped = hearing->skipped;
    Attempt attempt = {.hearing = hearing, .arena = arena, .billing = billing};
    const Trial *last = try_stages(&attempt, trial);
    hearing->completed += hearing->skipped == skipped;
    if (last && !attempt.is_spoiled && spec->final_ensure_count > 0 && !trial->sim_path)
        check_ensures(&attempt, sequel_join(arena, last), spec->final_ensures, spec->final_ensure_count);

    if (last && !options->plan_folder && !hearing->has_saved && (billing.is_featured || attempt.has_failed)) {
        results_save(&judge->rig, arena, last, judge->saved);
        hearing->has_saved = true;
    }
    if (last && !options->plan_folder && options->profiles && billing.is_featured)
        results_write_profile(&judge->rig, arena, last, attempt.nanoseconds);
    hearing->has_ended |=
        hearing->only_confirms ? !judge_has_suspects(judge, hearing->kernel) : all_are_broken(judge, spec);

    // The faults that were reported are compared with later ones.
    if (judge->faults->len > known_faults && arena != judge->rig.arena)
        arena_own(judge->rig.arena, arena, (GDestroyNotify)arena_free);
    else if (arena != judge->rig.arena)
        arena_free(arena);
    return last != NULL;
}

// Sweeps

static void try_launch(Hearing *hearing, const Function *kernel, const Sweep *sweep, unsigned index) {
    const Rig *rig = &hearing->judge->rig;
    g_autoptr(Arena) arena = arena_new();
    const char *problem = NULL;
    Trial *trial =
        trial_new(arena, kernel, sweep->hints, sweep->launches->pdata[index], &hearing->limits, &problem);
    if (!trial) {
        hearing_skip(hearing, problem);
        return;
    }
    const unsigned skipped = hearing->skipped;
    for (Signs signs = SIGNS_MIXED; signs < SIGNS_COUNT && !hearing->has_ended; signs++) {
        device_count_progress(rig->device, index + 1, sweep->launches->len);
        Arena *data = arena_new();
        if (trial_fill(trial, data, rig->options->seed, signs, &problem) &&
            trial_patch(trial, data, rig->options->patches, rig->options->patch_count, &problem)) {
            const bool is_first = signs == SIGNS_MIXED;
            hearing_try(hearing, data, trial,
                        (Billing){is_first && index + 1 == sweep->launches->len,
                                  is_first && sweep->launches->len == 1});
        } else {
            hearing_skip(hearing, arena_printf(data, "%s (%s)", problem, describe_trial(data, trial)));
            arena_free(data);
        }
        if (!trial->heeds_signs || hearing->skipped > skipped)
            break;
    }
}

void hearing_sweep(Hearing *hearing) {
    const Rig *rig = &hearing->judge->rig;
    const char *problem = kernel_obstacle(rig->arena, hearing->kernel);
    const Function *kernel = problem ? NULL : kernel_with_files(rig->arena, hearing->kernel, &problem);
    const Sweep sweep = kernel ? sweep_plan(rig->arena, kernel) : (Sweep){.problem = problem};
    if (!kernel || sweep.problem) {
        hearing_skip(hearing, sweep.problem);
        return;
    }
    hearing->limits = (TrialLimits){device_facts(rig->device)->max_buffer_bytes,
                                    sweep.launches->len == 1 ? ONE_LAUNCH_STEPS : SWEEP_STEPS};
    for (unsigned i = 0; i < sweep.launches->len && !hearing->has_ended; i++)
        try_launch(hearing, kernel, &sweep, i);
}

void hearing_close(const Hearing *hearing) {
    const Rig *rig = &hearing->judge->rig;
    const Function *kernel = hearing->kernel;
    if (!rig->options->plan_folder)
        report_kernel(rig->report, kernel->name, kernel->loc)->launches += hearing->launches;
    if (hearing->skipped == 0)
        return;
    if (hearing->only_confirms && judge_has_suspects(hearing->judge, kernel))
        rig_notice(rig, "a launch to confirm a finding in '%s' failed: %s", kernel->name,
                   hearing->skip_reason);
    else if (!hearing->only_confirms && hearing->completed == 0)
        rig_fail_at(rig, kernel->loc, "cannot run '%s': %s", kernel->name, hearing->skip_reason);
    else if (!hearing->only_confirms)
        rig_notice(rig, "%u size%s for '%s' could not be tried: %s", hearing->skipped,
                   hearing->skipped == 1 ? "" : "s", kernel->name, hearing->skip_reason);
}

static void report_undefined(const Judge *judge, const Ensure *ensures, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const char *why = g_hash_table_lookup(judge->undefined, &ensures[i]);
        if (why)
            rig_fail_at(&judge->rig, ensures[i].loc, "cannot test this `ensure`: %s", why);
    }
}

bool judge_close(Judge *judge, bool is_done, GError **error) {
    Rig *rig = &judge->rig;
    for (unsigned i = 0; i < rig->unit->functions->len; i++) {
        const LaunchSpec *spec = ((const Function *)rig->unit->functions->pdata[i])->spec;
        if (spec) {
            report_undefined(judge, spec->ensures, spec->ensure_count);
            report_undefined(judge, spec->final_ensures, spec->final_ensure_count);
        }
    }
    if (is_done && !rig->options->plan_folder)
        results_report_unsaved(rig, judge->saved);
    return rig_close(rig, is_done ? error : NULL) && is_done;
}
