#include "cli/config/compile_commands.h"

#include "cli/project/inputs.h"
#include "cli/project/project.h"

#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char file_name[] = "compile_commands.json";

struct CompileCommands {
    GHashTable *entries; // From a file's real path to its first entry.
};

static const char *member_text(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}

static char *real_path(const char *path, const char *folder) {
    g_autofree char *joined = g_build_filename(g_path_is_absolute(path) ? "" : folder, path, NULL);
    char *real = realpath(joined, NULL);
    return real ? real : g_steal_pointer(&joined);
}

static void release_json(void *json) {
    json_decref(json);
}

// Gives what is wrong, or NULL.
static const char *add_entry(Arena *arena, CompileCommands *commands, json_t *entry, const char *base) {
    const char *file = member_text(entry, "file"), *directory = member_text(entry, "directory");
    if (!file || !directory)
        return "has no \"file\" or no \"directory\"";
    if (!member_text(entry, "command") && !json_is_array(json_object_get(entry, "arguments")))
        return "has neither \"command\" nor \"arguments\"";
    if (!g_path_is_absolute(directory)) {
        g_autofree char *absolute = real_path(directory, base);
        json_object_set_new(entry, "directory", json_string_nocheck(absolute));
    }
    char *path = arena_own(arena, real_path(file, member_text(entry, "directory")), g_free);
    if (!g_hash_table_contains(commands->entries, path))
        g_hash_table_insert(commands->entries, path, entry);
    return NULL;
}

// Gives what is wrong, or NULL.
static const char *read_entries(Arena *arena, CompileCommands *commands, const char *path) {
    g_autoptr(GError) error = NULL;
    const Source *source = source_load(arena, path, &error);
    if (!source)
        return arena_strdup(arena, error->message);
    json_error_t cause;
    json_t *list = arena_own(arena, json_loadb(source->text, source->length, 0, &cause), release_json);
    if (!list)
        return arena_printf(arena, "%s:%d:%d: %s", source->path, cause.line, cause.column, cause.text);
    if (!json_is_array(list))
        return arena_printf(arena, "%s: expected a list of commands", source->path);

    g_autofree char *base = g_path_get_dirname(path);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *fault = add_entry(arena, commands, json_array_get(list, i), base);
        if (fault)
            return arena_printf(arena, "%s: command %zu %s", source->path, i + 1, fault);
    }
    return NULL;
}

static CompileCommands *commands_new(Arena *arena) {
    CompileCommands *commands = ARENA_NEW(arena, CompileCommands);
    commands->entries = arena_hash_table(arena, g_str_hash, g_str_equal);
    return commands;
}

const CompileCommands *compile_commands_load(Arena *arena, const char *path, Report *report) {
    g_autofree char *file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_strdup(path) : g_build_filename(path, file_name, NULL);
    CompileCommands *commands = commands_new(arena);
    const char *fault = read_entries(arena, commands, file);
    if (!fault)
        return commands;
    g_autofree char *shown = source_display_path(file);
    report_add_failure(report, shown, fault);
    return NULL;
}

// The first in `folder`, or in a build folder there as CMake, Meson and their IDEs name one. NULL if none is.
static char *find_database(const char *folder) {
    static const char *const places[] = {".",   "build",   "build*", "_build*",    "cmake-build-*",
                                         "out", "build/*", "out/*",  "out/build/*"};
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *at = folder; *at; at++)
        g_string_append_printf(literal, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    char *path = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !path; i++) {
        g_autofree char *pattern = g_build_filename(literal->str, places[i], file_name, NULL);
        glob_t matches = {0};
        if (glob(pattern, 0, NULL, &matches) == 0)
            path = source_display_path(matches.gl_pathv[0]);
        globfree(&matches);
    }
    return path;
}

// `seen` has the folders that were looked in, and the files that were read.
static void read_from(Arena *arena, CompileCommands *commands, const char *folder, GHashTable *seen,
                      Report *report) {
    g_autofree char *path = g_hash_table_add(seen, g_strdup(folder)) ? find_database(folder) : NULL;
    if (!path || !g_hash_table_add(seen, real_path(path, ".")))
        return;
    CompileCommands *own = commands_new(arena);
    const char *fault = read_entries(arena, own, path);
    if (fault) {
        report_add_notice(report, path, arena_printf(arena, "%s; host code is read without it", fault));
        return;
    }
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, own->entries);
    for (void *file = NULL, *entry = NULL; g_hash_table_iter_next(&entries, &file, &entry);)
        if (!g_hash_table_contains(commands->entries, file))
            g_hash_table_insert(commands->entries, file, entry);
}

const CompileCommands *compile_commands_find(Arena *arena, const GPtrArray *inputs, Report *report) {
    CompileCommands *commands = commands_new(arena);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *working_directory = project_absolute_path(".");
    for (unsigned i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        if (input->kind != FILE_C && input->kind != FILE_CXX)
            continue;
        read_from(arena, commands, working_directory, seen, report);
        g_autofree char *root = input_project_root(input), *top = project_absolute_path(root);
        g_autofree char *folder = project_absolute_path(input->path);
        for (char *slash; (slash = strrchr(folder, '/')) && (size_t)(slash - folder) >= strlen(top);) {
            *slash = '\0';
            read_from(arena, commands, folder, seen, report);
        }
        read_from(arena, commands, top, seen, report);
    }
    return commands;
}

static GStrv words_of(const json_t *entry) {
    const json_t *arguments = json_object_get(entry, "arguments");
    if (!json_is_array(arguments)) {
        GStrv words = NULL;
        g_shell_parse_argv(member_text(entry, "command"), NULL, &words, NULL);
        return words;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (json_is_string(json_array_get(arguments, i)))
            g_strv_builder_add(words, json_string_value(json_array_get(arguments, i)));
    return g_strv_builder_end(words);
}

typedef enum { TAKES_MACRO, TAKES_FOLDER, TAKES_FILE, TAKES_STANDARD, TAKES_OTHER } FlagValueKind;

typedef struct {
    const char *name;
    FlagValueKind takes;
    const char *becomes;
} CompilerFlag;

// The last rows are there only so that their values are not taken for flags.
static const CompilerFlag compiler_flags[] = {
    {"-D", TAKES_MACRO, "-D"},
    {"-U", TAKES_MACRO, "-U"},
    {"-I", TAKES_FOLDER, "-I"},
    {"-iquote", TAKES_FOLDER, "-I"},
    {"-isystem", TAKES_FOLDER, "-isystem"},
    {"-idirafter", TAKES_FOLDER, "-isystem"},
    {"-std=", TAKES_STANDARD, "-std="},
    {"-include-pch", TAKES_OTHER, NULL},
    {"-include", TAKES_FILE, "-include"},
    {"-Xclang", TAKES_OTHER, NULL},
    {"-Xlinker", TAKES_OTHER, NULL},
};

static const CompilerFlag *find_flag(const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(compiler_flags); i++)
        if (g_str_has_prefix(word, compiler_flags[i].name))
            return &compiler_flags[i];
    return NULL;
}

// Clang refuses a version that it does not know, or that is the other language's.
static bool suits(const char *standard, FileKind kind) {
    const char *pattern =
        kind == FILE_CXX ? "^(c|gnu)\\+\\+(98|03|0x|1[147yz]|2[03ab])$" : "^(c|gnu)(89|9[09]|1[178]|2x)$";
    return g_regex_match_simple(pattern, standard, G_REGEX_RAW, 0);
}

typedef struct {
    Arena *arena;
    const char *directory;
    FileKind kind;
    GPtrArray *flags;
} FlagCollector;

static void add_joined(const FlagCollector *collector, const char *head, const char *tail) {
    g_ptr_array_add(collector->flags, arena_printf(collector->arena, "%s%s", head, tail));
}

static void take(const FlagCollector *collector, const CompilerFlag *flag, const char *value) {
    g_autofree char *path = NULL;
    switch (flag->takes) {
    case TAKES_MACRO:
        if (g_ascii_isalpha(*value) || *value == '_')
            add_joined(collector, flag->becomes, value);
        break;
    case TAKES_FOLDER:
        path = real_path(value, collector->directory);
        add_joined(collector, flag->becomes, path);
        break;
    case TAKES_FILE:
        path = real_path(value, collector->directory);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) { // The build may not have made it yet.
            add_joined(collector, flag->becomes, "");
            add_joined(collector, "", path);
        }
        break;
    case TAKES_STANDARD:
        if (suits(value, collector->kind))
            add_joined(collector, flag->becomes, value);
        break;
    case TAKES_OTHER:
        break;
    }
}

bool compile_commands_add_flags(const CompileCommands *commands, Arena *arena, const char *path,
                                GPtrArray *flags) {
    g_autofree char *real = real_path(path, ".");
    const json_t *entry = commands ? g_hash_table_lookup(commands->entries, real) : NULL;
    if (!entry)
        return false;
    const FlagCollector collector = {arena, member_text(entry, "directory"), file_kind(path), flags};
    g_auto(GStrv) words = words_of(entry);
    for (char **word = words; word && *word; word++) {
        const CompilerFlag *flag = find_flag(*word);
        if (!flag)
            continue;
        const char *value = *word + strlen(flag->name);
        take(&collector, flag, !*value && word[1] ? *++word : value);
    }
    return true;
}
