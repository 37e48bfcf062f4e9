#include "analyzer/host/build_options.h"

#include "analyzer/host/macro_dependence.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *bases[2]; // The folders in which the host may be run. Either may be NULL.
    BuildOptions options;
} OptionsReader;

static void add_include_folder(const OptionsReader *reader, const char *folder) {
    GPtrArray *flags = reader->options.flags;
    if (g_path_is_absolute(folder)) {
        g_ptr_array_add(flags, arena_printf(reader->arena, "-I%s", folder));
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reader->bases); i++)
        if (reader->bases[i])
            g_ptr_array_add(flags, arena_printf(reader->arena, "-I%s/%s", reader->bases[i], folder));
}

// What an option with a hole in it leaves unknown.
static const char *unknown_of(Arena *arena, const char *flag) {
    const size_t name_end = strcspn(flag, "=(" TEXT_HOLE);
    if (g_str_has_prefix(flag, "-D") && flag[name_end] != TEXT_HOLE[0])
        return arena_strndup(arena, flag + 2, name_end - 2);
    return g_str_has_prefix(flag, "-I") ? UNKNOWN_FOLDER : UNKNOWN_ANYTHING;
}

// The others, such as -w, -Werror and -g, only steer the compiler.
static bool changes_meaning(const char *flag) {
    static const char *const options[] = {"-cl-fast-relaxed-math", "-cl-finite-math-only",
                                          "-cl-single-precision-constant", "-cl-uniform-work-group-size",
                                          NULL};
    return ((g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U")) && flag[2]) ||
           g_str_has_prefix(flag, "-cl-std=") || g_strv_contains(options, flag);
}

static void add_unknown(const OptionsReader *reader, const char *unknown) {
    if (!g_ptr_array_find_with_equal_func(reader->options.unknowns, unknown, g_str_equal, NULL))
        g_ptr_array_add(reader->options.unknowns, (char *)unknown);
}

static void read_flag(const OptionsReader *reader, char *flag) {
    if (strstr(flag, TEXT_HOLE))
        add_unknown(reader, unknown_of(reader->arena, flag));
    else if (g_str_has_prefix(flag, "-I"))
        add_include_folder(reader, flag + 2);
    // Vendors' own options, which bring in a header or a library, or change the language.
    else if (g_strv_contains((const char *const[]){"-include", "-l", "-x", "-Xclang", NULL}, flag))
        add_unknown(reader, UNKNOWN_ANYTHING);
    else if (changes_meaning(flag))
        g_ptr_array_add(reader->options.flags, flag);
}

static size_t character_constant_length(const char *at) {
    if (*at != '\'' || !at[1])
        return 0;
    const size_t length = at[1] == '\\' && at[2] ? 3 + strspn(at + 3, G_CSET_DIGITS "abcdefABCDEF") : 2;
    return at[length] == '\'' ? length + 1 : 0;
}

// White space divides the options, and quotes hold a folder or a value together. Unlike a shell, a driver
// leaves a character constant and a backslash as they are. NULL if a quote is not closed.
static GStrv split_options(const char *text, bool keeps_strings) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = 0;
    bool is_kept = false;
    for (const char *at = text; *at || word->len > 0; at += *at != '\0') {
        const size_t constant = quote ? 0 : character_constant_length(at);
        if (!*at || (!quote && g_ascii_isspace(*at))) {
            if (word->len > 0)
                g_strv_builder_add(words, word->str);
            g_string_truncate(word, 0);
        } else if (constant) {
            g_string_append_len(word, at, (gssize)constant);
            at += constant - 1;
        } else if (*at == '\\' && (at[1] == '"' || at[1] == ' ')) {
            g_string_append_c(word, *++at);
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            is_kept = quote ? is_kept : keeps_strings && *at == '"' && strchr(word->str, '=');
            quote = quote ? '\0' : *at;
            g_string_append_len(word, at, is_kept);
        } else {
            g_string_append_c(word, *at);
        }
    }
    return quote ? NULL : g_strv_builder_end(words);
}

BuildOptions build_options_read(Arena *arena, const Text *text, const Source *host, const char *root,
                                bool keeps_strings) {
    g_autofree char *beside_host = host ? g_path_get_dirname(host->path) : NULL;
    const OptionsReader reader = {
        arena, {beside_host, root}, {arena_ptr_array(arena), arena_ptr_array(arena)}};
    g_auto(GStrv) words = text ? split_options(text->bytes, keeps_strings) : NULL;
    if (!words)
        add_unknown(&reader, UNKNOWN_ANYTHING);
    for (char **word = words; word && *word; word++) {
        const char *flag = *word;
        const bool is_separate = strlen(flag) == 2 && flag[0] == '-' && strchr("DUI", flag[1]) && word[1];
        const char *operand = is_separate ? *++word : "";
        read_flag(&reader, arena_printf(arena, "%s%s", flag, operand));
    }
    return reader.options;
}

void build_options_add_users(BuildOptions *options, const char *const *users_flags, bool is_exact) {
    int position = 0;
    for (const char *const *flag = users_flags; flag && *flag; flag++)
        if (!is_exact || g_str_has_prefix(*flag, "-I"))
            g_ptr_array_insert(options->flags, position++, (char *)*flag);
}
