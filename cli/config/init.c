#include "cli/config/init.h"

#include "analyzer/core/atomic_file.h"
#include "analyzer/core/error.h"
#include "analyzer/targets/target.h"
#include "cli/check/check.h"
#include "cli/config/config_text.h"
#include "cli/project/project.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char heading[] =
    "# Written by `clcheck init`: the builds that it inferred, each flag with its evidence.\n"
    "# A finding in any build here is reported, so remove those that you do not ship.\n"
    "# A guessed value is commented out, and stays a guess. Put the real one in its place.\n"
    "version: 1\n";

// The nearest folder at or above `folder`, which is absolute, that has a config; or NULL.
static char *find_config_folder(const char *folder) {
    g_autofree char *path = g_build_filename(folder, CONFIG_NAME, NULL), *parent = g_path_get_dirname(folder);
    if (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return g_strdup(folder);
    return g_str_equal(parent, folder) ? NULL : find_config_folder(parent);
}

// What a config at the working directory can say of a project.
typedef struct {
    Arena *arena;
    const char *top;
    GPtrArray *files;   // Of ConfiguredFile.
    GPtrArray *missing; // Lines of text.
} ConfigDraft;

static bool is_under_config(const ConfigDraft *draft, const char *path) {
    g_autofree char *absolute = project_absolute_path(path);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *nearest = find_config_folder(folder);
    return !g_str_has_prefix(path, "../") && (!nearest || g_str_equal(nearest, draft->top));
}

static void add_file(const ConfigDraft *draft, ConfiguredFile *file) {
    g_autoptr(GPtrArray) guesses = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    bool is_inferred = false, is_traced = false;
    for (unsigned i = 0; i < file->builds->len; i++) {
        const ListedBuild *build = &g_array_index(file->builds, ListedBuild, i);
        is_traced |= build->is_traced;
        for (unsigned j = build->flags->len; j-- > 0;) {
            const ListedFlag *flag = &g_array_index(build->flags, ListedFlag, j);
            g_autofree char *name = g_strndup(flag->flag + 2, strcspn(flag->flag + 2, "=("));
            const bool is_target = g_str_has_prefix(flag->flag, TARGET_FLAG);
            is_inferred |= *flag->evidence || (is_target && file_kind(file->path) == FILE_KERNEL);
            if (flag->is_guess && !g_ptr_array_find_with_equal_func(guesses, name, g_str_equal, NULL))
                g_ptr_array_insert(guesses, 0, g_steal_pointer(&name));
            if (build->is_traced && !*flag->evidence && !is_target) // The host goes on giving it.
                g_array_remove_index(build->flags, j);
        }
    }
    if (!is_inferred || !is_under_config(draft, file->path))
        return;
    g_autofree char *names = g_strjoinv(", ", (char **)guesses->pdata);
    if (*names)
        g_ptr_array_add(draft->missing,
                        arena_printf(draft->arena, "%s: the real value of %s", file->path, names));
    const unsigned variants = config_text_count_variants(file);
    if (file_kind(file->path) != FILE_KERNEL) // Its `flags` would be those of the host's own code too.
        g_ptr_array_add(draft->missing,
                        arena_printf(draft->arena,
                                     "%s: the builds of the kernels in its strings, which stay inferred",
                                     file->path));
    else if (is_traced && variants > 1) // `variants` would not get the host's launches.
        g_ptr_array_add(
            draft->missing,
            arena_printf(draft->arena,
                         "%s: which of %u builds its host makes; 'clcheck exec --save-builds' records that",
                         file->path, variants));
    else
        g_ptr_array_add(draft->files, file);
}

static int compare_files(const void *a, const void *b) {
    return strcmp((*(const ConfiguredFile *const *)a)->path, (*(const ConfiguredFile *const *)b)->path);
}

static void add_files(const ConfigDraft *draft, const GPtrArray *builds) {
    Arena *arena = draft->arena;
    GHashTable *by_path = arena_hash_table(arena, g_str_hash, g_str_equal);
    GPtrArray *files = arena_ptr_array(arena);
    for (unsigned i = 0; i < builds->len; i++) {
        const ListedBuild build = listed_build_unpack(arena, builds->pdata[i]);
        ConfiguredFile *file = g_hash_table_lookup(by_path, build.path);
        if (!file) {
            file = ARENA_NEW(arena, ConfiguredFile);
            *file = (ConfiguredFile){build.path, arena_array(arena, sizeof(ListedBuild))};
            g_hash_table_insert(by_path, (char *)build.path, file);
            g_ptr_array_add(files, file);
        }
        g_array_append_val(file->builds, build);
    }
    g_ptr_array_sort(files, compare_files);
    for (unsigned i = 0; i < files->len; i++)
        add_file(draft, files->pdata[i]);
}

// The first error of a file mostly causes its others.
static void add_errors(const ConfigDraft *draft, const Report *report) {
    const char *last = NULL;
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (!g_str_equal(finding->rule, "compile-error") || g_strcmp0(last, finding->position.file) == 0)
            continue;
        last = finding->position.file;
        g_ptr_array_add(draft->missing, arena_printf(draft->arena, "%s:%u: a build that compiles: %s", last,
                                                     finding->position.line, finding->message));
    }
}

// `folder` is absolute. False if a config on the way is broken, which `report` then says.
static bool draft_config(const ConfigDraft *draft, const Options *options, const char *folder,
                         Report *report) {
    Options listing = *options;
    listing.command = COMMAND_CHECK;
    listing.lists_builds = true;
    listing.operands = arena_ptr_array(draft->arena);
    g_ptr_array_add(listing.operands, (char *)folder);
    g_autoptr(GString) dump = g_string_new(NULL);
    Results results = {.report = arena_own(draft->arena, report_new(), (GDestroyNotify)report_free),
                       .dump = dump,
                       .builds = arena_ptr_array(draft->arena)};
    check_files(&listing, &results);
    add_files(draft, results.builds);
    add_errors(draft, results.report);
    for (unsigned i = 0; i < results.report->failures->len; i++) {
        const Remark *failure = results.report->failures->pdata[i];
        if (g_str_equal(failure->file, CONFIG_NAME))
            report_add_failure(report, failure->file, failure->message);
        else
            g_ptr_array_add(draft->missing, (char *)failure->message);
    }
    return report->failures->len == 0;
}

static bool fail(const char *path, const char *cause, GError **error) {
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: %s", path, cause);
    return false;
}

static bool write_config(const ConfigDraft *draft, const char *path, GError **error) {
    g_autoptr(GString) text = g_string_new(heading);
    config_text_write_files(text, draft->files);
    g_string_append(text, draft->missing->len > 0 ? "\n# Still missing:\n" : "");
    for (unsigned i = 0; i < draft->missing->len; i++)
        config_text_write_comment(text, draft->missing->pdata[i]);
    // The inference may have taken minutes, in which somebody wrote one.
    g_autofree char *existing = find_config_folder(draft->top);
    if (existing)
        return fail(path, "not written, since a config has appeared meanwhile", error);
    AtomicFile file;
    const char *cause = atomic_file_open(&file, path);
    if (!cause) {
        atomic_file_write(&file, text->str, text->len);
        cause = atomic_file_commit(&file);
    }
    return !cause || fail(path, arena_printf(draft->arena, "cannot be written: %s", cause), error);
}

bool init_config(const Printer *printer, const Options *options, Report *report, GError **error) {
    const char *named = options->operands->len > 0 ? options->operands->pdata[0] : ".";
    g_autofree char *folder = realpath(named, NULL);
    if (!folder || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(named, folder ? "not a folder" : g_strerror(errno), error);
    // A new config would hide one above it from all that is below.
    g_autofree char *existing = find_config_folder(folder), *start = g_get_current_dir();
    g_autoptr(Arena) arena = arena_new();
    const ConfigDraft draft = {arena, existing ? existing : folder, arena_ptr_array(arena),
                               arena_ptr_array(arena)};
    g_autofree char *absolute = g_build_filename(draft.top, CONFIG_NAME, NULL),
                    *path = source_display_path(absolute);

    // Every path that a check makes starts at the working directory, and these must start at the config.
    if (chdir(draft.top) != 0)
        return fail(named, g_strerror(errno), error);
    const bool is_drafted = draft_config(&draft, options, folder, report);
    if (chdir(start) != 0)
        return fail(start, g_strerror(errno), error);
    if (!is_drafted)
        return true;
    if (!existing && !write_config(&draft, path, error))
        return false;

    const unsigned count = draft.files->len;
    const char *builds = arena_printf(arena, "the builds of %u kernel file%s", count, plural_ending(count));
    g_autoptr(GString) entries = g_string_new(NULL);
    if (existing && count > 0) {
        config_text_write_files(entries, draft.files);
        printer_lines(printer, STYLE_PLAIN, 0, entries->str);
    }
    report_add_notice(report, path,
                      !existing ? arena_printf(arena, "%s: wrote %s", path,
                                               count ? builds : "no builds, since none had to be inferred")
                                : arena_printf(arena, "%s: not changed, since it exists; it lacks %s", path,
                                               count ? builds : "no build that can be inferred"));
    for (unsigned i = 0; i < draft.missing->len; i++)
        report_add_notice(report, path,
                          arena_printf(arena, "still missing: %s", (const char *)draft.missing->pdata[i]));
    return true;
}
