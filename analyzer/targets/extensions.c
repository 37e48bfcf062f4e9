#include "analyzer/targets/extensions.h"

#include <stdlib.h>
#include <string.h>

enum { LETTERS = 26, PLACEHOLDER_LENGTH = 3 };

static bool is_placeholder(const char *at) {
    return at[0] == '<' && g_ascii_isupper(at[1]) && at[2] == '>';
}

static char **split_words(Arena *arena, const char *text) {
    return arena_own(arena, g_strsplit(text, " ", -1), (GDestroyNotify)g_strfreev);
}

static void add_words(Arena *arena, GPtrArray *list, const char *text) {
    for (char **word = split_words(arena, text); *word; word++)
        g_ptr_array_add(list, *word);
}

static KnownExtension *read_heading(Arena *arena, const char *text) {
    const size_t length = strcspn(text, " ]");
    KnownExtension *extension = ARENA_NEW(arena, KnownExtension);
    *extension =
        (KnownExtension){arena_strndup(arena, text, length), (unsigned)strtoul(text + length, NULL, 10),
                         arena_ptr_array(arena), arena_ptr_array(arena), arena_ptr_array(arena)};
    if (g_str_has_prefix(extension->name, "cl_"))
        g_ptr_array_add(extension->macros, (char *)extension->name);
    return extension;
}

static GPtrArray *read_catalogue(Arena *arena, char *text) {
    GPtrArray *all = arena_ptr_array(arena);
    const char **values = ARENA_ARRAY(arena, const char *, LETTERS);
    KnownExtension *extension = NULL;
    DeclarationGroup *group = NULL;
    for (char *rest = NULL, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (*line == '/')
            continue;
        if (*line == '[') {
            g_ptr_array_add(all, extension = read_heading(arena, line + 1));
        } else if (is_placeholder(line) && g_str_has_prefix(line + PLACEHOLDER_LENGTH, " = ")) {
            values = arena_copy(arena, values, LETTERS, sizeof *values);
            values[line[1] - 'A'] = line + strlen("<X> = ");
        } else if (extension && (*line == '+' || *line == '-')) {
            add_words(arena, *line == '+' ? extension->macros : extension->clang_macros, line + 2);
        } else if (extension && *line == '@') {
            group = ARENA_NEW(arena, DeclarationGroup);
            *group =
                (DeclarationGroup){split_words(arena, line + 2), arena_array(arena, sizeof(DeclarationLine))};
            g_ptr_array_add(extension->groups, group);
        } else if (group) {
            g_array_append_val(group->lines, ((DeclarationLine){line, values}));
        }
    }
    return all;
}

const GPtrArray *extensions_all(void) {
    static char text[] = {
#include "analyzer/targets/data/extensions.txt.inc"
        0};
    static Arena *arena;
    static const GPtrArray *all;
    if (!all)
        all = read_catalogue(arena = arena_new(), text);
    return all;
}

void declaration_expand(const DeclarationLine *line, GPtrArray *lines) {
    const char *at = line->text;
    while (*at && !is_placeholder(at))
        at++;
    if (!*at) {
        g_ptr_array_add(lines, g_strdup(line->text));
        return;
    }
    g_autofree char *placeholder = g_strndup(at, PLACEHOLDER_LENGTH);
    g_auto(GStrv) values = g_strsplit(line->values[at[1] - 'A'], ",", -1);
    for (char **value = values; *value; value++) {
        g_autoptr(GString) text = g_string_new(line->text);
        g_string_replace(text, placeholder, g_strdelimit(g_strstrip(*value), ";", ','), 0);
        declaration_expand(&(DeclarationLine){text->str, line->values}, lines);
    }
}
