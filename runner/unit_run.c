#include "runner/unit_run.h"

#include "runner/report/describe.h"
#include "runner/report/findings.h"
#include "runner/report/results.h"
#include "runner/sweep/sweep.h"
#include "runner/trial/pinned.h"
#include "runner/trial/sequel.h"

// For sizing buffers with no `arg`. A launch that the user spelled out is worth a longer wait.
enum { SWEEP_STEPS = 1 << 25, ONE_LAUNCH_STEPS = 1 << 29 };
enum { TIMED_RUNS = 5 };

// One trial, and the launches that follow it.
typedef struct {
    KernelRun *run;
    Arena *arena;
    TrialExtras extras;
    bool has_failed; // Something new was reported.
    bool is_spoiled; // A result was wrong, so the final one would be too.
    uint64_t nanoseconds;
} Attempt;

UnitRun unit_run_new(RunSession session) {
    return (UnitRun){
        .session = session,
        .suspects = arena_ptr_array(session.arena),
        .faults = arena_ptr_array(session.arena),
        .broken = arena_hash_table(session.arena, NULL, NULL),
        .undefined = arena_hash_table(session.arena, NULL, NULL),
        .saved = arena_hash_table(session.arena, NULL, NULL),
    };
}

bool unit_run_prepare(UnitRun *unit_run, GError **error) {
    RunSession *session = &unit_run->session;
    if (unit_run->does_not_build)
        return true;
    if (!session_open(session, error))
        return false;
    const Message *record = session_build_plain(session);
    unit_run->does_not_build = !record_is_done(record);
    if (record->header.kind == RECORD_ABSENT)
        report_add_failure(session->report, session->path, record_text(session->arena, record, 0));
    else if (unit_run->does_not_build)
        report_build_failure(session, session->arena, record);
    return true;
}

static bool is_about(const Finding *finding, const Function *kernel) {
    return g_str_equal(finding->kernel, kernel->name);
}

bool unit_run_has_suspects(const UnitRun *unit_run, const Function *kernel) {
    for (unsigned i = 0; i < unit_run->suspects->len; i++) {
        const Finding *finding = unit_run->suspects->pdata[i];
        if (is_about(finding, kernel) && finding->confirmation != CONFIRMATION_CONFIRMED)
            return true;
    }
    return false;
}

void kernel_run_skip(KernelRun *run, const char *reason) {
    if (run->skipped++ == 0)
        run->skip_reason = arena_strdup(run->unit_run->session.arena, reason);
}

static void skip_trial(const Attempt *attempt, const Trial *trial, const char *reason) {
    kernel_run_skip(attempt->run,
                    arena_printf(attempt->arena, "%s (%s)", reason, describe_trial(attempt->arena, trial)));
}

// Faults

// Gives whether a static finding describes the fault.
static bool confirm_suspects(const Attempt *attempt, const Trial *trial, const RunFault *fault) {
    const UnitRun *unit_run = attempt->run->unit_run;
    bool is_described = false;
    for (unsigned i = 0; i < unit_run->suspects->len; i++) {
        Finding *finding = unit_run->suspects->pdata[i];
        if (!is_about(finding, trial->kernel) || !run_fault_confirms(fault, finding))
            continue;
        is_described = true;
        if (finding->confirmation != CONFIRMATION_CONFIRMED)
            report_confirmation(&unit_run->session, attempt->arena, trial, fault, finding);
    }
    return is_described;
}

static bool is_known(const UnitRun *unit_run, const RunFault *fault) {
    for (unsigned i = 0; i < unit_run->faults->len; i++) {
        const RunFault *known = unit_run->faults->pdata[i];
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
    UnitRun *unit_run = attempt->run->unit_run;
    if (passes_guess(trial, fault)) {
        skip_trial(attempt, trial,
                   arena_printf(attempt->arena,
                                "the size of '%s' was guessed too small; give it an `arg` line",
                                fault->array->name));
    } else if (!confirm_suspects(attempt, trial, fault) && !attempt->run->only_confirms &&
               !fault->only_confirms && !is_known(unit_run, fault)) {
        g_ptr_array_add(unit_run->faults, (void *)fault);
        report_fault(&unit_run->session, attempt->arena, trial, fault);
        attempt->has_failed = true;
    }
}

static void note_gaps(const RunSession *session, const Function *kernel, const GPtrArray *gaps) {
    for (unsigned i = 0; gaps && i < gaps->len; i++)
        session_notice(session, "not checked in '%s': %s", kernel->name, (const char *)gaps->pdata[i]);
}

static void judge_outcome(Attempt *attempt, const Trial *trial, const Execution *execution) {
    UnitRun *unit_run = attempt->run->unit_run;
    const Function *kernel = trial->kernel;
    if (execution->unchecked && (execution->plain_has_run || attempt->run->only_confirms))
        session_notice(&unit_run->session, "'%s' was not checked for races and memory faults: %s",
                       kernel->name, execution->unchecked);
    if (!execution->outcome)
        return;
    for (unsigned i = 0; i < unit_run->suspects->len; i++) {
        Finding *finding = unit_run->suspects->pdata[i];
        if (is_about(finding, kernel))
            finding->confirmation = MAX(finding->confirmation, CONFIRMATION_NOT_REPRODUCED);
    }
    for (unsigned i = 0; i < execution->outcome->faults->len; i++)
        judge_fault(attempt, trial, execution->outcome->faults->pdata[i]);
    const CheckedProgram *program = g_hash_table_lookup(unit_run->session.checked, kernel->name);
    note_gaps(&unit_run->session, kernel, program->instrumented->gaps);
    note_gaps(&unit_run->session, kernel, execution->outcome->gaps);
}

// Results

static void check_ensures(Attempt *attempt, const Trial *trial, const Ensure *ensures, unsigned count) {
    UnitRun *unit_run = attempt->run->unit_run;
    for (unsigned i = 0; i < count && !unit_run->session.options->plan_folder; i++) {
        const Ensure *ensure = &ensures[i];
        const char *detail = NULL;
        const bool was_broken = g_hash_table_contains(unit_run->broken, ensure);
        const EnsureOutcome outcome =
            was_broken ? ENSURE_FAILS
                       : ensure_check(attempt->arena, ensure, &trial->launch, trial->contents, &detail);
        attempt->is_spoiled |= outcome == ENSURE_FAILS;
        if (outcome == ENSURE_FAILS && !was_broken) {
            g_hash_table_add(unit_run->broken, (void *)ensure);
            g_hash_table_remove(unit_run->undefined, ensure);
            report_wrong_result(&unit_run->session, attempt->arena, trial, ensure, detail);
            attempt->has_failed = true;
        } else if (outcome == ENSURE_UNDEFINED && !g_hash_table_contains(unit_run->undefined, ensure)) {
            g_hash_table_insert(unit_run->undefined, (void *)ensure,
                                arena_printf(unit_run->session.arena, "%s (%s)", detail,
                                             describe_trial(attempt->arena, trial)));
        }
    }
}

static bool all_are_broken(const UnitRun *unit_run, const LaunchSpec *spec) {
    const Ensure *ensures = spec->ensure_count > 0 ? spec->ensures : spec->final_ensures;
    const unsigned count = spec->ensure_count > 0 ? spec->ensure_count : spec->final_ensure_count;
    for (unsigned i = 0; i < count; i++)
        if (!g_hash_table_contains(unit_run->broken, &ensures[i]))
            return false;
    return count > 0;
}

static void judge_record(Attempt *attempt, const Trial *trial, const Message *record) {
    KernelRun *run = attempt->run;
    const RecordKind kind = (RecordKind)record->header.kind;
    if (kind == RECORD_DONE)
        return;
    const bool is_fatal = kind == RECORD_CRASHED || kind == RECORD_TIMED_OUT;
    run->has_ended |= is_fatal || kind == RECORD_ABSENT;
    if (is_fatal && !run->only_confirms) {
        report_launch_failure(&run->unit_run->session, attempt->arena, trial, record);
        attempt->has_failed = true;
    } else if (kind == RECORD_ABSENT) {
        session_fail_at(&run->unit_run->session, trial->kernel->loc, "cannot report on '%s': %s",
                        trial->kernel->name, record_text(attempt->arena, record, 0));
    } else {
        skip_trial(attempt, trial, record_text(attempt->arena, record, 0));
    }
}

static ExecutionGoal goal_of(const Attempt *attempt, const Trial *trial) {
    const KernelRun *run = attempt->run;
    const RunOptions *options = run->unit_run->session.options;
    const LaunchSpec *spec = trial->kernel->spec;
    return (ExecutionGoal){
        .runs_plain = !run->only_confirms,
        .reads_buffers = run->reads_buffers || options->save_count > 0 || spec->ensure_count > 0 ||
                         spec->repeat || spec->then || trial->previous,
        .timed_runs = options->profiles && attempt->extras.is_saved_and_timed ? TIMED_RUNS : 0,
    };
}

// Gives whether the user's own kernel ran.
static bool try_stage(Attempt *attempt, Trial *trial) {
    KernelRun *run = attempt->run;
    RunSession *session = &run->unit_run->session;
    const Execution execution = execute_trial(session, attempt->arena, trial, goal_of(attempt, trial));
    run->launches += execution.was_launched;
    attempt->nanoseconds += execution.nanoseconds;
    judge_outcome(attempt, trial, &execution);
    if (execution.record)
        judge_record(attempt, trial, execution.record);
    else
        skip_trial(attempt, trial, execution.unchecked);
    if (execution.plain_has_run)
        check_ensures(attempt, trial, trial->kernel->spec->ensures, trial->kernel->spec->ensure_count);
    // What a kernel prints is wanted beside a failure, or from a launch that the user spelled out.
    if (execution.record && !run->only_confirms && (attempt->has_failed || attempt->extras.shows_output))
        report_output(session, attempt->arena, trial->kernel, execution.record);
    run->has_ended |= run->only_confirms && execution.unchecked;
    return execution.plain_has_run;
}

// Gives the last trial, if all of them ran.
static const Trial *try_stages(Attempt *attempt, Trial *first) {
    for (Trial *trial = first; try_stage(attempt, trial);) {
        const char *problem = NULL;
        Trial *next = sequel_next(attempt->arena, trial, attempt->run->unit_run->session.options,
                                  &attempt->run->limits, &problem);
        if (problem) {
            session_fail_at(&attempt->run->unit_run->session, trial->kernel->loc,
                            "cannot go on after '%s': %s (%s)", trial->kernel->name, problem,
                            describe_trial(attempt->arena, first));
            attempt->run->has_ended = true;
            return NULL;
        }
        if (!next)
            return trial;
        trial = next;
    }
    return NULL;
}

bool kernel_run_try(KernelRun *run, Arena *arena, Trial *trial, TrialExtras extras) {
    UnitRun *unit_run = run->unit_run;
    const RunOptions *options = unit_run->session.options;
    const LaunchSpec *spec = trial->kernel->spec;
    const unsigned known_faults = unit_run->faults->len, skipped = run->skipped;
    Attempt attempt = {.run = run, .arena = arena, .extras = extras};
    const Trial *last = try_stages(&attempt, trial);
    run->completed += run->skipped == skipped;
    if (last && !attempt.is_spoiled && spec->final_ensure_count > 0 && !trial->sim_path)
        check_ensures(&attempt, sequel_join(arena, last), spec->final_ensures, spec->final_ensure_count);

    if (last && !options->plan_folder && !run->has_saved &&
        (extras.is_saved_and_timed || attempt.has_failed)) {
        results_save(&unit_run->session, arena, last, unit_run->saved);
        run->has_saved = true;
    }
    if (last && !options->plan_folder && options->profiles && extras.is_saved_and_timed)
        results_write_profile(&unit_run->session, arena, last, attempt.nanoseconds);
    run->has_ended |=
        run->only_confirms ? !unit_run_has_suspects(unit_run, run->kernel) : all_are_broken(unit_run, spec);

    // The faults that were reported are compared with later ones.
    if (unit_run->faults->len > known_faults && arena != unit_run->session.arena)
        arena_own(unit_run->session.arena, arena, (GDestroyNotify)arena_free);
    else if (arena != unit_run->session.arena)
        arena_free(arena);
    return last != NULL;
}

// Sweeps

static void try_launch(KernelRun *run, const Function *kernel, const Sweep *sweep, unsigned index) {
    const RunSession *session = &run->unit_run->session;
    g_autoptr(Arena) arena = arena_new();
    const char *problem = NULL;
    Trial *trial =
        trial_new(arena, kernel, sweep->hints, sweep->launches->pdata[index], &run->limits, &problem);
    if (!trial) {
        kernel_run_skip(run, problem);
        return;
    }
    const unsigned skipped = run->skipped;
    for (Signs signs = SIGNS_MIXED; signs < SIGNS_COUNT && !run->has_ended; signs++) {
        device_count_progress(session->device, index + 1, sweep->launches->len);
        Arena *data = arena_new();
        if (trial_fill(trial, data, session->options->seed, signs, &problem) &&
            trial_patch(trial, data, session->options->patches, session->options->patch_count, &problem)) {
            const bool is_first = signs == SIGNS_MIXED;
            kernel_run_try(run, data, trial,
                           (TrialExtras){is_first && index + 1 == sweep->launches->len,
                                         is_first && sweep->launches->len == 1});
        } else {
            kernel_run_skip(run, arena_printf(data, "%s (%s)", problem, describe_trial(data, trial)));
            arena_free(data);
        }
        if (!trial->heeds_signs || run->skipped > skipped)
            break;
    }
}

void kernel_run_sweep(KernelRun *run) {
    const RunSession *session = &run->unit_run->session;
    const char *problem = kernel_obstacle(session->arena, run->kernel);
    const Function *kernel = problem ? NULL : kernel_with_files(session->arena, run->kernel, &problem);
    const Sweep sweep = kernel ? sweep_plan(session->arena, kernel) : (Sweep){.problem = problem};
    if (!kernel || sweep.problem) {
        kernel_run_skip(run, sweep.problem);
        return;
    }
    run->limits = (TrialLimits){device_facts(session->device)->max_buffer_bytes,
                                sweep.launches->len == 1 ? ONE_LAUNCH_STEPS : SWEEP_STEPS};
    for (unsigned i = 0; i < sweep.launches->len && !run->has_ended; i++)
        try_launch(run, kernel, &sweep, i);
}

void kernel_run_close(const KernelRun *run) {
    const RunSession *session = &run->unit_run->session;
    const Function *kernel = run->kernel;
    if (!session->options->plan_folder)
        report_kernel(session->report, kernel->name, kernel->loc)->launches += run->launches;
    if (run->skipped == 0)
        return;
    if (run->only_confirms && unit_run_has_suspects(run->unit_run, kernel))
        session_notice(session, "a launch to confirm a finding in '%s' failed: %s", kernel->name,
                       run->skip_reason);
    else if (!run->only_confirms && run->completed == 0)
        session_fail_at(session, kernel->loc, "cannot run '%s': %s", kernel->name, run->skip_reason);
    else if (!run->only_confirms)
        session_notice(session, "%u size%s for '%s' could not be tried: %s", run->skipped,
                       run->skipped == 1 ? "" : "s", kernel->name, run->skip_reason);
}

static void report_undefined(const UnitRun *unit_run, const Ensure *ensures, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const char *why = g_hash_table_lookup(unit_run->undefined, &ensures[i]);
        if (why)
            session_fail_at(&unit_run->session, ensures[i].loc, "cannot test this `ensure`: %s", why);
    }
}

bool unit_run_close(UnitRun *unit_run, bool is_done, GError **error) {
    RunSession *session = &unit_run->session;
    for (unsigned i = 0; i < session->unit->functions->len; i++) {
        const LaunchSpec *spec = ((const Function *)session->unit->functions->pdata[i])->spec;
        if (spec) {
            report_undefined(unit_run, spec->ensures, spec->ensure_count);
            report_undefined(unit_run, spec->final_ensures, spec->final_ensure_count);
        }
    }
    if (is_done && !session->options->plan_folder)
        results_report_unsaved(session, unit_run->saved);
    return session_close(session, is_done ? error : NULL) && is_done;
}
