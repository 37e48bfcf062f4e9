#include "cli/exec/recorder.h"

#include "analyzer/frontend/lexer.h"
#include "cli/builds/recorded_builds.h"
#include "cli/exec/program_files.h"
#include "cli/output/printer.h"
#include "cli/project/file_kind.h"
#include "cli/project/project.h"
#include "rules/host/finding.h"

#include <string.h>

struct Recorder {
    Report *report;
    const char *path; // As shown to the user.
    const char *top;  // Absolute.
    ProgramFiles *files;
    unsigned count, left_out;
};

Recorder *recorder_new(const char *path, Report *report) {
    Arena *arena = report->arena;
    g_autoptr(GError) error = NULL;
    if (!builds_file_check_writable(path, &error)) {
        report_add_failure(report, path, error->message);
        return NULL;
    }
    char *top = recorded_builds_top(path);
    top = top ? top : project_find_root(".");
    Recorder recorder = {.report = report,
                         .path = g_str_equal(path, "-") ? "./-" : path,
                         .top = arena_own(arena, top ? top : project_absolute_path("."), g_free)};
    recorder.files = program_files_new(arena, arena_own(arena, source_display_path(recorder.top), g_free));
    return arena_copy(arena, &recorder, 1, sizeof recorder);
}

// NULL if it is not UTF-8.
static json_t *portable_text(const Recorder *recorder, const char *text) {
    g_autoptr(GString) portable = g_string_new(text);
    g_autofree char *top = g_strconcat(recorder->top, "/", NULL);
    g_string_replace(portable, top, BUILDS_FILE_TOP "/", 0);
    return json_string(portable->str);
}

// A folder outside the project is this machine's, so it is left out.
static void add_folder(const Recorder *recorder, json_t *options, const char *folder) {
    g_autofree char *way = project_path_from(recorder->top, folder);
    g_autofree char *flag = g_strconcat("-I", *way ? way : ".", NULL);
    for (size_t i = 0; i < json_array_size(options); i++)
        if (g_strcmp0(json_string_value(json_array_get(options, i)), flag) == 0)
            return;
    if (!g_str_equal(way, "..") && !g_str_has_prefix(way, "../") && g_file_test(folder, G_FILE_TEST_IS_DIR))
        json_array_append_new(options, json_string(flag));
}

// NULL if one is not UTF-8.
static json_t *write_options(const Recorder *recorder, const Build *build) {
    json_auto_t *options = json_array();
    for (const char *const *flag = build->flags; *flag; flag++) {
        if (g_str_has_prefix(*flag, "-I"))
            add_folder(recorder, options, *flag + 2);
        else if (json_array_append_new(options, portable_text(recorder, *flag)) != 0)
            return NULL;
    }
    // Text that is no file has found its headers in the working directory.
    if (build->source->is_generated && build->unit->headers->len > 0)
        add_folder(recorder, options, ".");
    return json_incref(options);
}

// NULL unless the program's kernels are in the project's files. A copy of them would soon be stale.
static json_t *write_source(const Recorder *recorder, const GArray *pieces) {
    json_auto_t *source = json_array();
    bool has_kernel_file = false;
    for (unsigned i = 0; i < pieces->len; i++) {
        const RecordedPiece *piece = &g_array_index(pieces, RecordedPiece, i);
        g_autofree char *way = piece->file ? project_path_from(recorder->top, piece->file) : NULL;
        has_kernel_file |= way && file_kind(way) == FILE_KERNEL;
        if (json_array_append_new(source,
                                  way ? json_pack("{ss}", "file", way)
                                      : json_pack("{so}", "text", portable_text(recorder, piece->text))))
            return NULL;
    }
    return has_kernel_file ? json_incref(source) : NULL;
}

// Whether the body of each kernel is in the text between the files, as when a host has edited its file.
static bool has_only_copied_kernels(const Build *build, const GArray *pieces) {
    for (unsigned i = 0; i < build->unit->kernels->len; i++) {
        const Function *kernel = build->unit->kernels->pdata[i];
        bool is_copied = false;
        for (unsigned j = 0; j < pieces->len && !is_copied; j++) {
            const char *text = g_array_index(pieces, RecordedPiece, j).text;
            is_copied = text && strchr(text, '{') && *lex_find_word(text, kernel->name);
        }
        if (!is_copied)
            return false;
    }
    return build->unit->kernels->len > 0;
}

// Sets `host` to a file that launches one of them, if the program has debug information.
static json_t *write_kernels(const Build *build, const Launches *launches, const char **host) {
    json_t *kernels = json_array();
    for (unsigned i = 0; i < build->unit->kernels->len; i++) {
        const LaunchedKernel *launched = launches_find(launches, build->unit->kernels->pdata[i]);
        if (!launched)
            continue;
        json_t *list = json_array();
        bool has_others = launched->has_others;
        for (unsigned j = 0; j < launched->launches->len; j++) {
            const HostLaunch *launch = launched->launches->pdata[j];
            g_autoptr(Arena) scratch = arena_new();
            json_auto_t *json = recorded_launch_write(launched->kernel, &launch->facts);
            // A size past 2^63 would make the file unreadable.
            if (json && !recorded_launch_read(scratch, json, &(RecordedLaunch){0}))
                json_array_append(list, json);
            else
                has_others = true;
            const Source *caller = in_users_code(launch->site)->loc.source;
            *host = caller && caller->line_count > 0 ? caller->path : *host;
        }
        json_array_append_new(kernels, json_pack("{ss sb so}", "name", launched->kernel->name,
                                                 "has_other_launches", has_others, "launches", list));
    }
    return kernels;
}

// Gives why it is not recorded, or NULL.
static const char *add_build(const Recorder *recorder, Arena *arena, const Build *build,
                             const Launches *launches, json_t *builds) {
    if (!build->unit || build->unit->has_errors)
        return "it does not compile, or does so only with its driver";
    if (!build->is_exact)
        return "some of its options are not understood";
    const char *host = NULL;
    json_auto_t *kernels = write_kernels(build, launches, &host);
    const GArray *pieces = program_files_split(recorder->files, arena, build->source->text, host);
    json_auto_t *source = write_source(recorder, pieces), *options = write_options(recorder, build);
    if (!source || has_only_copied_kernels(build, pieces))
        return "no kernel file of the project holds its text";
    if (!options)
        return "its options are not UTF-8";
    json_auto_t *json = json_pack("{sO sO sO}", "source", source, "options", options, "kernels", kernels);
    const char *refusal = builds_file_refusal(arena, json);
    if (!refusal)
        json_array_append(builds, json);
    return refusal;
}

static void save(Recorder *recorder, const json_t *builds) {
    g_autoptr(GError) error = NULL;
    if (builds_file_add(recorder->path, builds, &recorder->left_out, &error))
        recorder->count += (unsigned)json_array_size(builds);
    else
        report_add_failure(recorder->report, recorder->path, error->message);
}

void recorder_add(Recorder *recorder, const HostModel *model, const Launches *launches) {
    json_auto_t *builds = json_array();
    const GPtrArray *all = host_model_builds(model);
    for (unsigned i = 0; i < all->len; i++) {
        g_autoptr(Arena) arena = arena_new();
        const Build *build = all->pdata[i];
        const char *cause = add_build(recorder, arena, build, launches, builds);
        if (cause)
            report_add_notice(recorder->report, recorder->path,
                              arena_printf(arena, "%s: a build of %s is not recorded: %s", recorder->path,
                                           build->source ? build->source->path : "a program", cause));
    }
    if (json_array_size(builds) > 0)
        save(recorder, builds);
}

void recorder_finish(Recorder *recorder) {
    Report *report = recorder->report;
    if (recorder->count == 0 && report->failures->len == 0)
        save(recorder, NULL); // What follows may count on the file.
    const unsigned count = recorder->count - recorder->left_out;
    if (report->failures->len == 0)
        report_add_notice(report, recorder->path,
                          arena_printf(report->arena, "%s: recorded %u build%s", recorder->path, count,
                                       plural_ending(count)));
    if (recorder->left_out > 0)
        report_add_notice(
            report, recorder->path,
            arena_printf(report->arena,
                         "%s: it is full, so %u more were left out; remove it and record fewer runs",
                         recorder->path, recorder->left_out));
}
