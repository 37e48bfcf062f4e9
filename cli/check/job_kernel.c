// A kernel file: each way in which it is built, be that given, traced or inferred.
#include "cli/builds/inferred_check.h"
#include "cli/findings/collate.h"
#include "cli/run.h"
#include "rules/coverage/coverage.h"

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

static bool is_traced(const Job *job) {
    return job->context->builds->len > 0 && !job->options->is_variant;
}

static void dump_builds(const Job *job, const GArray *builds) {
    GString *out = dump_section(DUMP_BUILDS, job->input->path);
    for (unsigned i = 0; out && i < builds->len; i++) {
        const InferredBuild *build = &g_array_index(builds, InferredBuild, i);
        g_autofree char *flags = g_strjoinv(" ", (char **)build->flags);
        g_string_append_printf(out, "  %s: %s\n",
                               *build->reasons  ? "inferred"
                               : is_traced(job) ? "traced"
                                                : BUILD_GIVEN,
                               *flags ? flags : "no options");
        for (const char *const *reason = build->reasons; *reason; reason++)
            g_string_append_printf(out, "    %s\n", *reason);
    }
}

static bool defines_macros(const char *const *flags) {
    while (*flags && !g_str_has_prefix(*flags, "-D"))
        flags++;
    return *flags;
}

// Of InferredBuild; NULL if the variant's own flags are all that there is. Sets `unit` if it has loaded the
// file with those.
static const GArray *infer_builds(const Job *job, const Source *source, const FrontendOptions *frontend,
                                  const Unit **unit) {
    Inference *inference = job->context->inference;
    BuildRequest request = {.path = job->input->path,
                            .flags = frontend->flags,
                            .chooses_arms = !job->options->is_variant && !defines_macros(frontend->flags)};
    const GArray *builds = inference_recall(inference, job->arena, job->input, &request);
    if (builds)
        return builds;
    *unit = frontend_load(job->arena, source, LANGUAGE_OPENCL, frontend, NULL);
    request.compiles = *unit && !(*unit)->has_errors;
    if (!*unit || (request.compiles && !strstr(source->text, "endif")))
        return NULL;
    return inference_resolve(inference, job->arena, job->input, &request);
}

static bool do_variant(const Job *job, const Source *source, const FileBuild *variant, GPtrArray *reports,
                       GError **error) {
    const Options *options = job->options;
    FrontendOptions frontend = options_frontend(options);
    frontend.flags = variant->flags;
    frontend.kernel = options->kernel;
    RunOptions run = run_options(options, variant->flags, job->output);
    if (options->command == COMMAND_RUN)
        run.preload = runner_preload_device(job->arena, &run);

    const Unit *unit = NULL;
    const bool infers = options->command == COMMAND_CHECK && !options->skips_inference &&
                        !options_dump_only_ir(options) && !is_traced(job);
    const GArray *inferred = infers ? infer_builds(job, source, &frontend, &unit) : NULL;
    const bool keeps_flags = !inferred || !*g_array_index(inferred, InferredBuild, 0).reasons;
    if (unit && keeps_flags)
        job_take_unit(job, unit);
    if (inferred && (inferred->len > 1 || !keeps_flags)) {
        dump_builds(job, inferred);
        return inferred_check(job, &(InferredCheck){source, inferred, keeps_flags ? unit : NULL}, reports,
                              error);
    }
    GArray *own = arena_array(job->arena, sizeof(InferredBuild));
    dump_builds(job, g_array_append_val(own, ((InferredBuild){.flags = variant->flags,
                                                              .reasons = (const char *const[]){NULL}})));

    unit = unit ? unit : job_load(job, source, &frontend, error);
    if (!unit || options_dump_only_ir(options))
        return unit != NULL;
    Report *report = job_new_report(job, reports);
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
    return job_check_program(
        job, check, (BuildRecord){variant->flags, is_traced(job) ? "traced" : BUILD_GIVEN}, report, error);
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
    const FileBuild users = {.path = job->input->path,
                             .flags = (const char *const *)job->options->kernel_flags->pdata,
                             .unknowns = none};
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
        is_done = do_variant(&variant, source, variants->pdata[i], reports, error);
    }
    collate(job->outcome->report, reports);
    return is_done;
}
