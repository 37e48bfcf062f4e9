#include "cli/job.h"

#include "analyzer/core/error.h"
#include "analyzer/core/transfer.h"
#include "analyzer/host/host.h"
#include "analyzer/ir/dump.h"
#include "runner/runner.h"

typedef struct {
    JobContext *context;
    const Options *options;
    const Input *input;
    Arena *arena; // The file's.
    Outcome *outcome;
} Job;

Outcome outcome_new(void) {
    Report *report = report_new();
    return (Outcome){.report = report, .headers = arena_ptr_array(report->arena), .dump = ""};
}

GVariant *outcome_pack(const Outcome *outcome) {
    GVariant *headers =
        g_variant_new_bytestring_array((const char *const *)outcome->headers->pdata, outcome->headers->len);
    return g_variant_new("(**^aybb)", report_pack(outcome->report), headers, outcome->dump,
                         outcome->has_opencl, outcome->has_errors);
}

void outcome_unpack(Outcome *outcome, GVariant *packed) {
    g_autoptr(GVariant) report = NULL;
    g_autofree const char **headers = NULL;
    const char *dump = NULL;
    gboolean has_opencl = FALSE;
    gboolean has_errors = FALSE;
    g_variant_get(packed, "(*^a&ay^&aybb)", &report, &headers, &dump, &has_opencl, &has_errors);

    report_unpack(outcome->report, report);
    for (const char **header = headers; *header; header++)
        g_ptr_array_add(outcome->headers, arena_strdup(outcome->report->arena, *header));
    outcome->dump = arena_strdup(outcome->report->arena, dump);
    outcome->has_opencl = has_opencl;
    outcome->has_errors = has_errors;
}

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
    outcome->has_errors = unit->has_errors;
    for (unsigned i = 0; i < unit->headers->len; i++) {
        const Source *header = unit->headers->pdata[i];
        g_ptr_array_add(outcome->headers, arena_strdup(outcome->report->arena, header->path));
    }
    if (job->options->dumps_ir)
        outcome->dump = arena_own(outcome->report->arena, dump_unit(unit), g_free);
    return unit;
}

static RunOptions run_options(const Options *options) {
    return (RunOptions){
        .device = options->device,
        .seed = options->seed,
        .timeout_seconds = options->timeout_seconds,
        .build_flags = as_strv(options->kernel_flags),
        .repeat_flags = as_strv(options->repeat_flags),
    };
}

static bool do_kernel_file(const Job *job, const Source *source, GError **error) {
    if (!file_may_be_opencl_c(source))
        return pass_over(job, "it holds no OpenCL", error);

    const Options *options = job->options;
    const FrontendOptions frontend = {
        .flags = as_strv(options->kernel_flags),
        .directives = (const FlagDirective *)options->directives->data,
        .directive_count = options->directives->len,
        .kernel = options->kernel,
    };
    const Unit *unit = load_unit(job, source, LANGUAGE_OPENCL, &frontend, error);
    if (!unit || options->dumps_ir)
        return unit != NULL;

    Report *report = job->outcome->report;
    const RunOptions run = run_options(options);
    if (options->command == COMMAND_RUN)
        return runner_run(job->arena, unit, &run, report, error);
    const RuleFilter filter = selection_filter(&options->selection);
    rules_check_kernels(job->arena, unit, &filter, report);
    return !options->confirms || runner_confirm(job->arena, unit, &run, report, error);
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

static const char *const *kernel_files_of(JobContext *context, const char *root) {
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
        .kernel_files = kernel_files_of(job->context, root),
    };
    const RuleFilter filter = selection_filter(&options->selection);
    HostModel *model = host_model_new(job->arena, &host);
    rules_watch_host(job->arena, model, &filter, job->outcome->report);
    host_analyze(job->arena, unit, model);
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
