#include "cli/config/config_text.h"

#include "analyzer/targets/target.h"
#include "cli/config/config.h"

#include <string.h>

// Files that share an entry may each have their own evidence for a flag. A few show where to look.
enum { MAX_EVIDENCE = 3 };

// As between double quotes, which also keeps a comment on its line. A byte that is not UTF-8 is lost.
static void append_escaped(GString *out, const char *text, const char *special) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (c != ' ' && (!g_unichar_isgraph(c) || g_unichar_isspace(c)))
            g_string_append_printf(out, "\\U%08X", c);
        else
            g_string_append_unichar(g_string_append(out, c < 0x80 && strchr(special, (int)c) ? "\\" : ""), c);
    }
}

static void append_quoted(GString *out, const char *text) {
    g_string_append_c(out, '"');
    append_escaped(out, text, "\"\\");
    g_string_append_c(out, '"');
}

void config_text_write_comment(GString *out, const char *text) {
    g_string_append(out, "# ");
    append_escaped(out, text, "");
    g_string_append_c(out, '\n');
}

// A pattern has no escapes, so a character that it cannot hold becomes a wildcard.
static void append_pattern(GString *out, const char *path) {
    g_autoptr(GString) pattern = g_string_new(strchr(path, '/') && *path != '!' ? "" : "./");
    const bool is_utf8 = g_utf8_validate(path, -1, NULL);
    for (const char *at = path; *at; at++) {
        if (strchr("*?[", *at))
            g_string_append_printf(pattern, "[%c]", *at);
        else
            g_string_append_c(pattern, strchr("\\{", *at) || (!is_utf8 && (*at & 0x80)) ? '?' : *at);
    }
    append_quoted(out, pattern->str);
}

static const char *target_of(const ListedFlag *flag) {
    return g_str_has_prefix(flag->flag, TARGET_FLAG) ? flag->flag + strlen(TARGET_FLAG) : NULL;
}

static const ListedBuild *build_at(const ConfiguredFile *file, unsigned index) {
    return &g_array_index(file->builds, ListedBuild, index);
}

// Without `has_targets`, builds that differ only in their targets are the same.
static void append_key(GString *key, const ListedBuild *build, bool has_targets) {
    for (unsigned i = 0; i < build->flags->len; i++) {
        const ListedFlag *flag = &g_array_index(build->flags, ListedFlag, i);
        if (has_targets || !target_of(flag))
            g_string_append_printf(key, "%zu:%s%d", strlen(flag->flag), flag->flag, flag->is_guess);
    }
    g_string_append_c(key, ';');
}

// Of unsigned: the first of each set of builds that are the same.
static GArray *distinct_builds(const ConfiguredFile *file, bool has_targets) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *distinct = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < file->builds->len; i++) {
        GString *key = g_string_new(NULL);
        append_key(key, build_at(file, i), has_targets);
        if (g_hash_table_add(seen, g_string_free(key, FALSE)))
            g_array_append_val(distinct, i);
    }
    return distinct;
}

unsigned config_text_count_variants(const ConfiguredFile *file) {
    g_autoptr(GArray) distinct = distinct_builds(file, false);
    return distinct->len;
}

// `files` all have that flag at that place.
static void write_flag(GString *out, const GPtrArray *files, unsigned build, unsigned index, int indent) {
    g_autoptr(GPtrArray) evidence = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const ListedFlag *flag = NULL;
    for (unsigned i = 0; i < files->len; i++) {
        flag = &g_array_index(build_at(files->pdata[i], build)->flags, ListedFlag, index);
        if (*flag->evidence && evidence->len < MAX_EVIDENCE &&
            !g_ptr_array_find_with_equal_func(evidence, flag->evidence, g_str_equal, NULL))
            g_ptr_array_add(evidence, (char *)flag->evidence);
    }
    if (!flag || target_of(flag))
        return;
    const bool is_writable = config_can_hold_flag(flag->flag);
    g_string_append_printf(out, "%*s%s", indent, "", flag->is_guess || !is_writable ? "# " : "");
    append_quoted(out, flag->flag);
    g_autofree char *joined = g_strjoinv(", and ", (char **)evidence->pdata);
    g_autofree char *comment =
        g_strconcat(!is_writable                                             ? "a config cannot spell it; "
                    : flag->is_guess && !g_str_has_prefix(joined, "guessed") ? "guessed; "
                                                                             : "",
                    *joined ? joined : "given", NULL);
    g_string_append(out, ",  ");
    config_text_write_comment(out, comment);
}

// Each variant is checked for each target that is named, so where that is too many the choice is left open.
static void write_targets(GString *out, const ConfiguredFile *file, unsigned variants) {
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (unsigned i = 0; i < file->builds->len; i++) {
        const GArray *flags = build_at(file, i)->flags;
        const char *target = "generic";
        for (unsigned j = 0; j < flags->len; j++)
            if (target_of(&g_array_index(flags, ListedFlag, j)))
                target = target_of(&g_array_index(flags, ListedFlag, j));
        if (!g_ptr_array_find_with_equal_func(targets, target, g_str_equal, NULL))
            g_ptr_array_add(targets, (char *)target);
    }
    if (targets->len == 1 && g_str_equal(targets->pdata[0], "generic"))
        return;
    g_autoptr(GArray) pairs = distinct_builds(file, true);
    const bool suits_all = pairs->len == variants * targets->len;
    g_string_append(out, suits_all ? "    targets: [" : "    # targets: [");
    for (unsigned i = 0; i < targets->len; i++)
        append_quoted(g_string_append(out, i ? ", " : ""), targets->pdata[i]);
    g_string_append(out, suits_all ? "]  # the code uses their features or tests their macros\n"
                                   : "]  # each suits only some of the variants\n");
}

static void write_entry(GString *out, const GPtrArray *files) {
    g_string_append(out, "  - match:");
    for (unsigned i = 0; i < files->len; i++) {
        g_string_append(out, files->len > 1 ? "\n      - " : " ");
        append_pattern(out, ((const ConfiguredFile *)files->pdata[i])->path);
    }
    g_string_append_c(out, '\n');
    const ConfiguredFile *first = files->pdata[0];
    g_autoptr(GArray) distinct = distinct_builds(first, false);
    write_targets(out, first, distinct->len);
    const bool has_variants = distinct->len > 1;
    g_string_append(out, has_variants ? "    variants:\n" : "");
    for (unsigned i = 0; i < distinct->len; i++) {
        const unsigned build = g_array_index(distinct, unsigned, i);
        g_autoptr(GString) flags = g_string_new(NULL);
        for (unsigned j = 0; j < build_at(first, build)->flags->len; j++)
            write_flag(flags, files, build, j, has_variants ? 10 : 8);
        if (!has_variants && flags->len == 0)
            return;
        g_string_append(out, has_variants ? "      - [" : "    flags: [");
        if (flags->len > 0)
            g_string_append_printf(out, "\n%s%*s", flags->str, has_variants ? 8 : 6, "");
        g_string_append(out, "]\n");
    }
}

void config_text_write_files(GString *out, const GPtrArray *files) {
    g_autoptr(Arena) arena = arena_new();
    GHashTable *by_builds = arena_hash_table(arena, g_str_hash, g_str_equal);
    GPtrArray *entries = arena_ptr_array(arena);
    for (unsigned i = 0; i < files->len; i++) {
        const ConfiguredFile *file = files->pdata[i];
        g_autoptr(GString) key = g_string_new(NULL);
        for (unsigned j = 0; j < file->builds->len; j++)
            append_key(key, build_at(file, j), true);
        if (!g_hash_table_contains(by_builds, key->str)) {
            g_ptr_array_add(entries, arena_ptr_array(arena));
            g_hash_table_insert(by_builds, arena_strdup(arena, key->str), entries->pdata[entries->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_builds, key->str), (ConfiguredFile *)file);
    }
    g_string_append(out, entries->len > 0 ? "files:\n" : "");
    for (unsigned i = 0; i < entries->len; i++)
        write_entry(out, entries->pdata[i]);
}
