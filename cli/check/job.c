#include "cli/check/job.h"

#include "analyzer/core/error.h"
#include "analyzer/ir/dump.h"
#include "cli/findings/collate.h"
#include "cli/findings/ignores.h"
#include "cli/run.h"
#include "rules/coverage/coverage.h"

static const char *const *as_strv(const GPtrArray *list) {
    return (const char *const *)list->pdata;
}

bool job_pass_over(const Job *job, const char *reason, GError **error) {
    const char *path = job->input->path;
    if (!job->input->is_named)
        return true;
    if (job->options->command == COMMAND_RUN) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: nothing to run: %s", path, reason);
        return false;
    }
    report_add_notice(job->outcome->report, path,
                      arena_printf(job->arena, "%s: not checked: %s", path, reason));
    return true;
}

const Unit *job_load(const Job *job, const Source *source, const FrontendOptions *options, GError **error) {
    const Unit *unit = frontend_load(job->arena, source, file_language(job->input->kind), options, error);
    if (!unit)
        return NULL;
    ignores_note(job->context->ignores, unit);
    Outcome *outcome = job->outcome;
    outcome->has_opencl = true;
    outcome->has_errors |= unit->has_errors;
    for (unsigned i = 0; i < unit->headers->len; i++)
        outcome_add_header(outcome, ((const Source *)unit->headers->pdata[i])->path);
    if (dump_stream(DUMP_IR))
        g_string_append(dump_stream(DUMP_IR), arena_own(job->arena, dump_unit(unit), g_free));
    return unit;
}

bool job_check_program(const Job *job, ProgramCheck check, const char *const *flags, Report *report,
                       GError **error) {
    check.users_flags = as_strv(job->options->kernel_flags);
    const RuleFilter filter = selection_filter(&job->options->selection);
    const Unit *checked = rules_check_program(job->arena, &check, &filter, report);
    if (!check.skips_text && !job->options->kernel)
        coverage_add_absent_kernels(report, check.unit, check.unknowns);
    for (unsigned i = 0; i < check.unit->applied->len; i++)
        outcome_add_applied(job->outcome, check.unit->applied->pdata[i]);
    const RunOptions run = run_options(job->options, flags, job->output);
    return !job->options->confirms || checked->kernels->len == 0 ||
           runner_confirm(job->arena, checked, &run, report, error);
}

static gboolean are_alike(const void *left, const void *right) {
    const FileBuild *a = left, *b = right;
    return !a->is_part && !b->is_part && g_strv_equal(a->flags, b->flags) &&
           g_strv_equal(a->unknowns, b->unknowns);
}

// Those that no host has checked with their launches.
static GPtrArray *remaining_kernels(const Job *job, const Unit *unit, const FileBuild *variant) {
    GPtrArray *kernels = arena_ptr_array(job->arena);
    g_ptr_array_extend(kernels, unit->kernels, NULL, NULL);
    for (unsigned i = 0; i < job->context->builds->len; i++) {
        const FileBuild *build = &g_array_index(job->context->builds, FileBuild, i);
        if (!are_alike(build, variant))
            continue;
        for (unsigned j = kernels->len; j-- > 0;)
            if (g_strv_contains(build->checked_kernels, ((const Function *)kernels->pdata[j])->name))
                g_ptr_array_remove_index(kernels, j);
    }
    return kernels;
}

static bool do_variant(const Job *job, const Source *source, const FileBuild *variant, Report *report,
                       GError **error) {
    const Options *options = job->options;
    FrontendOptions frontend = options_frontend(options);
    frontend.flags = variant->flags;
    frontend.kernel = options->kernel;
    RunOptions run = run_options(options, variant->flags, job->output);
    if (options->command == COMMAND_RUN)
        run.preload = runner_preload_device(job->arena, &run);

    const Unit *unit = job_load(job, source, &frontend, error);
    if (!unit || options_dump_only_ir(options))
        return unit != NULL;
    if (options->command == COMMAND_RUN) {
        // With errors, it is for the device's compiler to say what is wrong.
        if (!unit->has_errors && !options->kernel)
            coverage_add_absent_kernels(report, unit, NULL);
        return runner_run(job->arena, unit, &run, report, error);
    }
    const ProgramCheck check = {
        .unit = unit,
        .unknowns = variant->unknowns,
        .kernels = remaining_kernels(job, unit, variant),
    };
    return job_check_program(job, check, variant->flags, report, error);
}

// Of FileBuild: each way in which a host builds the file as it stands, or with no host the user's way.
static GPtrArray *list_variants(const Job *job) {
    static const char *const none[] = {NULL};
    GPtrArray *variants = arena_ptr_array(job->arena);
    for (unsigned i = 0; i < job->context->builds->len; i++) {
        FileBuild *build = &g_array_index(job->context->builds, FileBuild, i);
        if (!build->is_part && !g_ptr_array_find_with_equal_func(variants, build, are_alike, NULL))
            g_ptr_array_add(variants, build);
    }
    const FileBuild users = {
        .path = job->input->path, .flags = as_strv(job->options->kernel_flags), .unknowns = none};
    if (job->context->builds->len == 0)
        g_ptr_array_add(variants, arena_copy(job->arena, &users, 1, sizeof users));
    return variants;
}

bool job_do_kernel_file(const Job *job, const Source *source, GError **error) {
    if (!file_may_be_opencl_c(source))
        return job_pass_over(job, "it holds no OpenCL", error);

    // With one report for all, a later variant's verdict would replace a worse one.
    const GPtrArray *variants = list_variants(job);
    job->outcome->has_opencl = variants->len == 0; // Its host has checked it.
    GPtrArray *reports = arena_ptr_array(job->arena);
    bool is_done = true;
    for (unsigned i = 0; is_done && i < variants->len; i++) {
        g_autoptr(Arena) arena = arena_new();
        Job variant = *job;
        variant.arena = arena;
        Report *report = report_new();
        report->wants_proposals = job->outcome->report->wants_proposals;
        g_ptr_array_add(reports, report);
        is_done = do_variant(&variant, source, variants->pdata[i], report, error);
    }
    collate(job->outcome->report, reports);
    return is_done;
}

static bool do_file(const Job *job, GError **error) {
    const Source *source = source_load(job->arena, job->input->path, error);
    if (!source)
        return false;
    if (run_is_sim(source->path))
        return job->options->command == COMMAND_RUN
                   ? run_sim_file(job->arena, job->options, source, job->outcome->report, job->output, error)
                   : job_pass_over(job, "it describes a launch, which 'clcheck run' makes", error);
    switch (job->input->kind) {
    case FILE_KERNEL:
        return job_do_kernel_file(job, source, error);
    case FILE_C:
    case FILE_CXX:
    case FILE_PYTHON:
        return job_do_host(job, source, error);
    case FILE_HEADER:
        return job_pass_over(job, "a header is read through the files that include it", error);
    case FILE_OTHER:
        return job_pass_over(
            job, "its name is not that of a kernel file (.cl, .ocl, .clc, .opencl) or of host code", error);
    }
    g_assert_not_reached();
}

void job_do(const JobContext *context, const Input *input, Outcome *outcome) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) output = g_string_new(NULL);
    const Job job = {context, context->options, input, arena, outcome, output};
    g_autoptr(GError) error = NULL;
    helper_cache_trim(context->helpers);
    dump_collect(context->options->dumps, output);
    if (!do_file(&job, &error))
        report_add_failure(outcome->report, input->path, error->message);
    dump_collect(0, NULL);
    outcome->dump = arena_printf(outcome->report->arena, "%s%s", outcome->dump, output->str);
}
