#include "cli/job.h"

#include "analyzer/core/error.h"
#include "analyzer/host/host.h"
#include "analyzer/ir/dump.h"
#include "cli/collate.h"
#include "runner/runner.h"

typedef struct {
    JobContext *context;
    const Options *options;
    const Input *input;
    Arena *arena; // The file's.
    Outcome *outcome;
} Job;

static const char *const *as_strv(const GPtrArray *list) {
    return (const char *const *)list->pdata;
}

// A file in a folder is passed over in silence. One that was named gets a notice, or fails a `run`.
static bool pass_over(const Job *job, const char *reason, GError **error) {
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

static const Unit *load_unit(const Job *job, const Source *source, Language language,
                             const FrontendOptions *options, GError **error) {
    const Unit *unit = frontend_load(job->arena, source, language, options, error);
    if (!unit)
        return NULL;
    Outcome *outcome = job->outcome;
    outcome->has_opencl = true;
    outcome->has_errors |= unit->has_errors;
    for (unsigned i = 0; i < unit->headers->len; i++)
        outcome_add_header(outcome, ((const Source *)unit->headers->pdata[i])->path);
    if (job->options->dumps_ir)
        outcome->dump = arena_own(outcome->report->arena, dump_unit(unit), g_free);
    return unit;
}

static RunOptions run_options(const Options *options, const char *const *flags) {
    return (RunOptions){
        .device = options->device,
        .seed = options->seed,
        .timeout_seconds = options->timeout_seconds,
        .build_flags = flags,
        .repeat_flags = as_strv(options->repeat_flags),
    };
}

static bool do_variant(const Job *job, const Source *source, const char *const *flags, Report *report,
                       GError **error) {
    const Options *options = job->options;
    const FrontendOptions frontend = {
        .flags = flags,
        .directives = (const FlagDirective *)options->directives->data,
        .directive_count = options->directives->len,
        .kernel = options->kernel,
    };
    const Unit *unit = load_unit(job, source, LANGUAGE_OPENCL, &frontend, error);
    if (!unit || options->dumps_ir)
        return unit != NULL;

    const RunOptions run = run_options(options, flags);
    if (options->command == COMMAND_RUN)
        return runner_run(job->arena, unit, &run, report, error);
    const RuleFilter filter = selection_filter(&options->selection);
    rules_check_kernels(job->arena, unit, &filter, report);
    return !options->confirms || runner_confirm(job->arena, unit, &run, report, error);
}

// The lists of flags to check a kernel file with: each that a host builds it with, or else the user's.
static GPtrArray *list_variants(const Job *job) {
    GPtrArray *variants = arena_ptr_array(job->arena);
    for (unsigned i = 0; i < job->context->builds->len; i++) {
        const FileBuild *build = &g_array_index(job->context->builds, FileBuild, i);
        if (g_str_equal(build->path, job->input->path) &&
            !g_ptr_array_find_with_equal_func(variants, build->flags, (GEqualFunc)g_strv_equal, NULL))
            g_ptr_array_add(variants, (void *)build->flags);
    }
    if (variants->len == 0)
        g_ptr_array_add(variants, job->options->kernel_flags->pdata);
    return variants;
}

static bool do_kernel_file(const Job *job, const Source *source, GError **error) {
    if (!file_may_be_opencl_c(source))
        return pass_over(job, "it holds no OpenCL", error);

    // With one report for all, a later variant's verdict would replace a worse one.
    const GPtrArray *variants = list_variants(job);
    GPtrArray *reports = arena_ptr_array(job->arena);
    bool is_done = true;
    for (unsigned i = 0; is_done && i < variants->len; i++) {
        g_autoptr(Arena) arena = arena_new();
        Job variant = *job;
        variant.arena = arena;
        g_ptr_array_add(reports, report_new());
        is_done = do_variant(&variant, source, variants->pdata[i], reports->pdata[i], error);
    }
    collate(job->outcome->report, reports);
    return is_done;
}

static char *find_project_root(const Input *input) {
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *root = project_find_root(folder);
    return source_display_path(root ? root : input->folder);
}

// Those of the project, and any others that the user named.
static GPtrArray *list_kernel_files(const JobContext *context, const char *root) {
    // A folder that was not asked about fails nothing by being unreadable.
    g_autoptr(Report) unheard = report_new();
    GPtrArray *files = project_list_files(context->arena, root, unheard);
    for (unsigned i = 0; i < context->inputs->len; i++) {
        const Input *input = context->inputs->pdata[i];
        if (input->is_named)
            g_ptr_array_add(files, arena_strdup(context->arena, input->path));
    }

    GPtrArray *kernels = arena_ptr_array(context->arena);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < files->len; i++)
        if (file_kind(files->pdata[i]) == FILE_KERNEL && g_hash_table_add(seen, files->pdata[i]))
            g_ptr_array_add(kernels, files->pdata[i]);
    g_ptr_array_add(kernels, NULL);
    return kernels;
}

static const char *const *kernel_files_of(void *data) {
    const Job *job = data;
    JobContext *context = job->context;
    g_autofree char *root = find_project_root(job->input);
    GPtrArray *files = g_hash_table_lookup(context->kernel_files, root);
    if (!files) {
        files = list_kernel_files(context, root);
        g_hash_table_insert(context->kernel_files, arena_strdup(context->arena, root), files);
    }
    return as_strv(files);
}

static bool do_host_file(const Job *job, const Source *source, GError **error) {
    const Options *options = job->options;
    if (options->command == COMMAND_RUN)
        return pass_over(job, "it is host code, and 'run' takes kernel files", error);
    if (!(options->dumps_ir && job->input->is_named) && !host_may_use_opencl(source))
        return pass_over(job, "it holds no OpenCL", error);
    if (job->input->kind != FILE_C)
        return pass_over(job, "only hosts in C are supported", error);

    const FrontendOptions frontend = {.flags = as_strv(options->host_flags)};
    const Unit *unit = load_unit(job, source, LANGUAGE_C, &frontend, error);
    if (!unit || options->dumps_ir)
        return unit != NULL;

    g_autofree char *root = find_project_root(job->input);
    const HostOptions host = {
        .kernel_flags = as_strv(options->kernel_flags),
        .project_root = root,
        .project = {.kernel_files = kernel_files_of, .data = (Job *)job},
    };
    const RuleFilter filter = selection_filter(&options->selection);
    HostModel *model = host_model_new(job->arena, &host);
    rules_watch_host(job->arena, model, &filter, job->outcome->report);
    host_analyze(job->arena, unit, model);
    const GPtrArray *builds = host_model_builds(model);
    for (unsigned i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        if (build->is_file)
            outcome_add_build(job->outcome, build->source->path, build->flags);
    }
    return true;
}

static bool do_file(const Job *job, GError **error) {
    const Source *source = source_load(job->arena, job->input->path, error);
    if (!source)
        return false;
    switch (job->input->kind) {
    case FILE_KERNEL:
        return do_kernel_file(job, source, error);
    case FILE_C:
    case FILE_CXX:
    case FILE_PYTHON:
        return do_host_file(job, source, error);
    case FILE_HEADER:
        return pass_over(job, "a header is read through the files that include it", error);
    case FILE_OTHER:
        return pass_over(
            job, "its name is not that of a kernel file (.cl, .ocl, .clc, .opencl) or of host code", error);
    }
    g_assert_not_reached();
}

void job_do(JobContext *context, const Input *input, Outcome *outcome) {
    g_autoptr(Arena) arena = arena_new();
    const Job job = {context, context->options, input, arena, outcome};
    g_autoptr(GError) error = NULL;
    if (!do_file(&job, &error))
        report_add_failure(outcome->report, input->path, error->message);
}
