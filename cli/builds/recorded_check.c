#include "cli/builds/recorded_check.h"

#include "analyzer/core/error.h"
#include "analyzer/frontend/unwrap.h"
#include "analyzer/host/build_options.h"
#include "cli/builds/completion.h"
#include "cli/findings/retain.h"
#include "cli/project/file_kind.h"

#define ORIGIN "recorded"

static const char *with_top(Arena *arena, const ReplayedBuild *replayed, const char *text) {
    GString *out = g_string_new(text);
    g_string_replace(out, BUILDS_FILE_TOP, replayed->top, 0);
    return arena_own(arena, g_string_free(out, FALSE), g_free);
}

// The result cannot be mistaken for a flag, or for a file of flags.
static const char *from_top(Arena *arena, const ReplayedBuild *replayed, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, replayed->top);
    g_autofree char *shown = source_display_path(absolute);
    return arena_printf(arena, "%s%s", *shown == '-' || *shown == '@' ? "./" : "", shown);
}

// As with a host whose options are all known, the user's add only folders.
static const char *const *flags_of(const Job *job, const ReplayedBuild *replayed) {
    Arena *arena = job->arena;
    BuildOptions options = {.flags = options_new_flag_list(arena), .unknowns = arena_ptr_array(arena)};
    for (const char *const *flag = replayed->build->flags; *flag; flag++) {
        const bool is_folder = g_str_has_prefix(*flag, "-I");
        g_ptr_array_add(options.flags, is_folder
                                           ? arena_printf(arena, "-I%s", from_top(arena, replayed, *flag + 2))
                                           : (char *)with_top(arena, replayed, *flag));
        if (g_str_equal(*flag, "-include"))
            g_ptr_array_add(options.flags, (char *)from_top(arena, replayed, *++flag));
    }
    build_options_add_users(&options, (const char *const *)job->options->kernel_flags->pdata, true);
    for (const char *const *flag = job->context->arm_flags; flag && *flag; flag++)
        g_ptr_array_add(options.flags, (char *)*flag);
    return (const char *const *)options.flags->pdata;
}

// `own` stands in for its file, which a fix may have edited.
static const Source *join_pieces(Arena *arena, const ReplayedBuild *replayed, const Source *own,
                                 GError **error) {
    const RecordedBuild *build = replayed->build;
    if (build->piece_count == 1)
        return own;
    g_auto(TextBuilder) builder = text_builder();
    const char *last_file = own->path; // Includes are looked for beside it, as a prelude comes first.
    for (unsigned i = 0; i < build->piece_count; i++) {
        const char *path = replayed->paths[i];
        if (!path) {
            const char *text = arena_printf(arena, "%s\n", with_top(arena, replayed, build->pieces[i].text));
            text_append_computed(&builder, text, strlen(text), build->loc);
            continue;
        }
        const Source *file = g_str_equal(path, own->path) ? own : source_load(arena, path, error);
        if (!file)
            return NULL;
        const char *unwrapped = unwrap_kernel_text(arena, file);
        Text text = *text_of_source(arena, file);
        text.bytes = unwrapped ? unwrapped : text.bytes;
        text_append_all(&builder, &text);
        text_append_computed(&builder, "\n", 1, (Loc){file, file->length, file->length});
        last_file = path;
    }
    const Text *text = text_finish(arena, &builder);
    if (!text_is_complete(text)) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT, "%s:%u: this build's text is past %d MiB",
                    build->loc.source->path, loc_line(build->loc), MAX_JOINED_BYTES >> 20);
        return NULL;
    }
    Source *source = source_from_text(arena, last_file, text->bytes, text->length);
    source->pieces = text->pieces;
    source->piece_count = text->piece_count;
    return source;
}

static const Launches *fit_launches(Arena *arena, const RecordedBuild *recorded, const Build *build) {
    Launches *launches = launches_new(arena);
    for (const RecordedKernel *kernel = recorded->kernels;
         kernel < recorded->kernels + recorded->kernel_count; kernel++) {
        const Signature signature = {.kernel = functions_find(build->unit->kernels, kernel->name),
                                     .build = build};
        for (unsigned i = 0; signature.kernel && i < kernel->launch_count; i++)
            launches_add(launches, &signature,
                         recorded_launch_fit(arena, &kernel->launches[i], signature.kernel),
                         kernel->has_others);
    }
    return launches;
}

typedef struct {
    const JobContext *context;
    const ReplayedBuild *replayed;
    const Report *report;
} ReplayFilter;

// A kernel file that is joined to this one, but was not asked for.
static bool is_foreign(const ReplayFilter *filter, const char *path) {
    for (unsigned i = 0; i < filter->replayed->build->piece_count; i++)
        if (g_strcmp0(filter->replayed->paths[i], path) == 0)
            return file_kind(path) == FILE_KERNEL && !recorded_builds_of(filter->context->recorded, path);
    return false;
}

static bool keeps_kernel(const void *kernel, void *filter) {
    return !is_foreign(filter, ((const KernelResult *)kernel)->file);
}

// An error anywhere keeps all of the program from being built.
static bool keeps_finding(const void *item, void *data) {
    const Finding *finding = item;
    const ReplayFilter *filter = data;
    for (unsigned i = 0; i < filter->report->kernels->len; i++)
        if (g_strcmp0(((const KernelResult *)filter->report->kernels->pdata[i])->name, finding->kernel) == 0)
            return true;
    return !is_foreign(filter, finding->position.file) || g_str_equal(finding->rule, "compile-error");
}

static void dump_build(const Job *job, const ReplayedBuild *replayed, const char *const *flags) {
    GString *out = dump_section(DUMP_BUILDS, job->input->path);
    if (!out)
        return;
    const RecordedBuild *build = replayed->build;
    g_autofree char *options = g_strjoinv(" ", (char **)flags);
    g_string_append_printf(out, "  " ORIGIN ": %s\n    from %s:%u", *options ? options : "no options",
                           build->loc.source->path, loc_line(build->loc));
    for (unsigned i = 0; build->piece_count > 1 && i < build->piece_count; i++)
        g_string_append_printf(out, "%s%s", i ? " + " : ", as ",
                               replayed->paths[i] ? replayed->paths[i] : "text");
    g_string_append_c(out, '\n');
}

// The options are all known, so the only builds that can be added are those for other targets.
static bool check_for_targets(const Job *job, KnownBuild *known, const RecordedBuild *recorded,
                              GPtrArray *reports, GError **error) {
    const Build build = {
        .source = known->source, .flags = known->flags, .unit = known->unit, .is_exact = true};
    const Launches *launches = fit_launches(job->arena, recorded, &build);
    InferredCheck check = completion_infer(job, known);
    if (check.builds) {
        check.launches = launches;
        check.traced = &build;
        return inferred_check(job, &check, reports, error);
    }
    job_take_unit(job, build.unit);
    const ProgramCheck program = {.unit = build.unit, .launches = launches, .kernels = build.unit->kernels};
    return options_dump_only_ir(job->options) ||
           job_check_program(job, program, (BuildRecord){build.flags, ORIGIN}, job_new_report(job, reports),
                             error);
}

static bool check_build(const Job *job, const Source *own, const ReplayedBuild *replayed, GPtrArray *reports,
                        GError **error) {
    static const char *const none[] = {NULL};
    KnownBuild known = {.flags = flags_of(job, replayed), .unknowns = none, .origin = ORIGIN};
    dump_build(job, replayed, known.flags);
    // A search for fixes is of one file, whoever else has a job for the build.
    if (!g_str_equal(replayed->owner, own->path) && !job->outcome->report->wants_proposals)
        return true;
    known.source = join_pieces(job->arena, replayed, own, error);
    known.unit = known.source
                     ? inferred_load(job, &(InferredCheck){.source = known.source}, known.flags, error)
                     : NULL;
    const unsigned first = reports->len;
    if (!known.unit || !check_for_targets(job, &known, replayed->build, reports, error))
        return false;
    for (unsigned i = first; i < reports->len; i++) {
        Report *report = reports->pdata[i];
        ReplayFilter filter = {job->context, replayed, report};
        retain_items(report->kernels, keeps_kernel, &filter);
        retain_items(report->findings, keeps_finding, &filter);
    }
    return true;
}

bool recorded_check(const Job *job, const Source *source, GPtrArray *reports, GError **error) {
    const GPtrArray *builds = recorded_builds_of(job->context->recorded, job->input->path);
    bool is_done = true;
    for (unsigned i = 0; builds && is_done && i < builds->len; i++) {
        g_autoptr(Arena) arena = arena_new();
        Job own = *job;
        own.arena = arena;
        is_done = check_build(&own, source, builds->pdata[i], reports, error);
    }
    return is_done;
}

bool recorded_replaces(const JobContext *context, const Build *build) {
    const Source *source = build->is_exact ? NULL : build->source;
    return source && recorded_builds_of(context->recorded, source->path);
}
