#include "runner/runner.h"

#include "runner/describe.h"
#include "runner/findings.h"
#include "runner/program.h"
#include "runner/sweep.h"

enum { PLAIN_PROGRAM }; // The worker's slots for programs.

// For sizing buffers with no `arg`. A launch that the user spelled out is worth a longer wait.
enum { SWEEP_STEPS = 1 << 25, ONE_LAUNCH_STEPS = 1 << 29 };

// One unit on one device. The worker, and its build, last until a kernel brings them down.
typedef struct {
    Reporter reporter;
    Arena *arena;
    Device *device;
    bool does_not_build;
} Runner;

// One kernel's sweep. Launches come smallest first, so only the first failure of each kind is reported.
typedef struct {
    Runner *runner;
    const Function *kernel;
    Sweep sweep;
    TrialLimits limits;
    unsigned launches;
    bool *is_broken;        // For each `ensure`.
    const char **undefined; // For each `ensure`, why it first had no value; or NULL.
    unsigned broken_count;
    bool has_overrun, has_ended;
    unsigned skipped;
    const char *skip_reason; // Of the first launch that could not be made.
} KernelRun;

static void fail_at(const Runner *runner, Loc loc, const char *message) {
    Report *report = runner->reporter.report;
    const Position at = report_position(report, loc);
    report_add_failure(report, at.file,
                       arena_printf(runner->arena, "%s:%u:%u: %s", at.file, at.line, at.column, message));
}

static void fail_kernel(const Runner *runner, const Function *kernel, const char *reason) {
    fail_at(runner, kernel->loc, arena_printf(runner->arena, "cannot run '%s': %s", kernel->name, reason));
}

static void add_notice(const Runner *runner, const char *message) {
    report_add_notice(runner->reporter.report, runner->reporter.unit->source->path, message);
}

// Opens the device and builds the program, unless that is done.
static bool prepare_device(Runner *runner, GError **error) {
    if (runner->device && !device_is_lost(runner->device))
        return true;
    Reporter *reporter = &runner->reporter;
    device_close(runner->device);
    runner->device = device_open(reporter->options, error);
    if (!runner->device)
        return false;
    reporter->device_name = device_name(runner->device);

    const Message *record = program_build(runner->device, runner->arena, PLAIN_PROGRAM, reporter->unit,
                                          reporter->options->build_flags);
    runner->does_not_build = !record_is_done(record);
    if (runner->does_not_build)
        report_build_failure(reporter, runner->arena, record);
    return true;
}

static void skip_launch(KernelRun *run, const char *reason) {
    if (run->skipped++ == 0)
        run->skip_reason = arena_strdup(run->runner->arena, reason);
}

// Gives whether it reported anything.
static bool check_ensures(KernelRun *run, Arena *arena, const Trial *trial) {
    const LaunchSpec *spec = run->kernel->spec;
    const unsigned known = run->broken_count;
    for (unsigned i = 0; i < spec->ensure_count; i++) {
        const char *detail = NULL;
        const EnsureOutcome outcome =
            run->is_broken[i]
                ? ENSURE_HOLDS
                : ensure_check(arena, &spec->ensures[i], &trial->launch, trial->contents, &detail);
        if (outcome == ENSURE_FAILS) {
            run->is_broken[i] = true;
            run->broken_count++;
            report_wrong_result(&run->runner->reporter, arena, trial, &spec->ensures[i], detail);
        } else if (outcome == ENSURE_UNDEFINED && !run->undefined[i]) {
            run->undefined[i] = arena_printf(run->runner->arena, "cannot test this `ensure`: %s (%s)", detail,
                                             describe_trial(arena, trial));
        }
    }
    run->has_ended = spec->ensure_count > 0 && run->broken_count == spec->ensure_count;
    return run->broken_count > known;
}

// Gives whether it reported anything.
static bool judge(KernelRun *run, Arena *arena, const Trial *trial, const Execution *execution) {
    const Reporter *reporter = &run->runner->reporter;
    if (!record_is_done(execution->record)) {
        report_launch_failure(reporter, arena, trial, execution);
        run->has_ended = true;
        return true;
    }
    if (check_ensures(run, arena, trial))
        return true;
    if (!execution->overrun || run->has_overrun || run->broken_count > 0)
        return false;
    run->has_overrun = true;
    report_launch_failure(reporter, arena, trial, execution);
    return true;
}

// Gives whether the launch is worth trying with other signs.
static bool try_signs(KernelRun *run, Trial *trial, Signs signs) {
    const Runner *runner = run->runner;
    g_autoptr(Arena) arena = arena_new();
    const char *problem = NULL;
    if (!trial_fill(trial, arena, runner->reporter.options->seed, signs, &problem)) {
        skip_launch(run, arena_printf(arena, "%s (%s)", problem, describe_trial(arena, trial)));
        return false;
    }
    const Execution execution = execute_trial(runner->device, arena, PLAIN_PROGRAM, trial);
    run->launches += execution.was_launched;
    if (execution.record->header.kind == RECORD_REFUSED) {
        skip_launch(run, arena_printf(arena, "%s (%s)", record_text(arena, execution.record, 0),
                                      describe_trial(arena, trial)));
        return false;
    }
    // What a kernel prints is wanted beside a failure, or from a launch that the user spelled out.
    if (judge(run, arena, trial, &execution) || (run->sweep.launches->len == 1 && signs == SIGNS_MIXED))
        report_output(&runner->reporter, arena, run->kernel, execution.record);
    return trial->heeds_signs && !run->has_ended;
}

static void try_launch(KernelRun *run, const Launch *launch) {
    g_autoptr(Arena) arena = arena_new();
    const char *problem = NULL;
    Trial *trial = trial_new(arena, run->kernel, run->sweep.hints, launch, &run->limits, &problem);
    if (!trial)
        skip_launch(run, problem);
    for (Signs signs = SIGNS_MIXED; trial && signs < SIGNS_COUNT && try_signs(run, trial, signs);)
        signs++;
}

static void report_gaps(const KernelRun *run) {
    const Runner *runner = run->runner;
    const Function *kernel = run->kernel;
    for (unsigned i = 0; i < kernel->spec->ensure_count; i++)
        if (run->undefined[i] && !run->is_broken[i])
            fail_at(runner, kernel->spec->ensures[i].loc, run->undefined[i]);

    if (run->launches == 0 && run->skipped > 0)
        fail_kernel(runner, kernel, run->skip_reason);
    else if (run->skipped > 0)
        add_notice(runner,
                   arena_printf(runner->arena, "%u of the %u sizes for '%s' were not tried: %s", run->skipped,
                                run->sweep.launches->len, kernel->name, run->skip_reason));
    if (run->launches > 0 && kernel->spec->ensure_count == 0 && !run->has_ended)
        add_notice(runner,
                   arena_printf(runner->arena, "'%s' has no `ensure` line, so its results were not tested",
                                kernel->name));
}

// Gives the number of launches made.
static unsigned sweep_kernel(Runner *runner, const Function *kernel) {
    const char *obstacle = kernel->has_errors ? "it has errors, which `clcheck check` shows"
                                              : execute_obstacle(runner->arena, kernel);
    KernelRun run = {
        .runner = runner,
        .kernel = kernel,
        .sweep = obstacle ? (Sweep){.problem = obstacle} : sweep_plan(runner->arena, kernel),
        .is_broken = ARENA_ARRAY(runner->arena, bool, kernel->spec->ensure_count),
        .undefined = ARENA_ARRAY(runner->arena, const char *, kernel->spec->ensure_count),
    };
    if (run.sweep.problem) {
        fail_kernel(runner, kernel, run.sweep.problem);
        return 0;
    }
    run.limits = (TrialLimits){device_facts(runner->device)->max_buffer_bytes,
                               run.sweep.launches->len == 1 ? ONE_LAUNCH_STEPS : SWEEP_STEPS};
    for (unsigned i = 0; i < run.sweep.launches->len && !run.has_ended; i++)
        try_launch(&run, run.sweep.launches->pdata[i]);
    report_gaps(&run);
    return run.launches;
}

static bool run_kernels(Runner *runner, const GPtrArray *kernels, GError **error) {
    bool ok = prepare_device(runner, error);
    for (unsigned i = 0; ok && i < kernels->len; i++) {
        const Function *kernel = kernels->pdata[i];
        KernelResult *result = report_kernel(runner->reporter.report, kernel->name, kernel->loc);
        ok = runner->does_not_build || prepare_device(runner, error);
        if (ok && !runner->does_not_build)
            result->launches += sweep_kernel(runner, kernel);
    }
    device_close(runner->device);
    return ok;
}

bool runner_run(Arena *arena, const Unit *unit, const RunOptions *options, Report *report, GError **error) {
    Runner runner = {.reporter = {report, unit, options, NULL}, .arena = arena};
    if (!run_kernels(&runner, unit->kernels, error))
        return false;
    if (unit->kernels->len == 0 && !runner.does_not_build)
        report_add_failure(report, unit->source->path,
                           arena_printf(arena, "%s: there is no kernel to run", unit->source->path));
    return true;
}

bool runner_confirm(Arena *arena, const Unit *unit, const RunOptions *options, Report *report,
                    GError **error) {
    Runner runner = {.reporter = {report, unit, options, NULL}, .arena = arena};
    GPtrArray *kernels = arena_ptr_array(arena);
    for (unsigned i = 0; i < unit->kernels->len; i++) {
        const Function *kernel = unit->kernels->pdata[i];
        if (kernel->spec->ensure_count == 0)
            continue;
        // The device's compiler would only say again what the errors say.
        if (unit->has_errors)
            add_notice(&runner,
                       arena_printf(arena, "'%s' was not run, since the file has errors", kernel->name));
        else
            g_ptr_array_add(kernels, (void *)kernel);
    }
    return kernels->len == 0 || run_kernels(&runner, kernels, error);
}
