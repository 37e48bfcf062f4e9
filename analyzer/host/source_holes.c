#include "analyzer/host/source_holes.h"

#include <string.h>

#define TYPE_MACRO "HOSTS_TYPE"

// A definition has the macro's name in one of the first two groups. A type has none.
static const char hole_pattern[] =
    "^[ \\t]*#[ \\t]*define[ \\t]+(\\w+)(?:\\([\\w, ]*\\))?[ \\t]+[^\\n\\\\]*\\x1a[^\\n\\\\]*$"
    "|\\btypedef[ \\t]+\\x1a[ \\t]+(\\w+)[ \\t]*;"
    // After a qualifier; where a variable or a parameter is declared; in a cast.
    "|\\b(?:__)?(?:global|local|constant|private|const)\\s+\\K\\x1a(?=\\s*\\*|\\s+[A-Za-z_])"
    "|[;{}(,]\\s*\\K\\x1a(?=[ \\t]+[A-Za-z_]\\w*\\s*[\\[;,)]|[ \\t]+[A-Za-z_]\\w*\\s*=[^=])"
    "|[=(,*+/-]\\s*\\(\\K\\x1a(?=\\)\\s*[\\w(])";

// A macro that the text defines twice has no one value.
static bool is_defined_once(const Text *text, const char *name) {
    g_autofree char *pattern = g_strdup_printf("(?s)(#\\s*(define|undef)\\s+%s\\b.*){2}", name);
    return !g_regex_match_simple(pattern, text->bytes, G_REGEX_RAW, 0);
}

const Text *source_holes_to_macros(Arena *arena, const Text *text, GPtrArray *macros) {
    static GRegex *holes;
    if (!holes)
        holes = g_regex_new(hole_pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_auto(TextBuilder) builder = text_builder();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GMatchInfo) match = NULL;
    int copied = 0;
    for (g_regex_match(holes, text->bytes, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int begin = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        const int group = g_match_info_get_match_count(match) - 1;
        char *name =
            group > 0 ? arena_own(arena, g_match_info_fetch(match, group), g_free) : (char *)TYPE_MACRO;
        if (!is_defined_once(text, name))
            return NULL;
        text_append(&builder, text, (size_t)copied, (size_t)(begin - copied));
        text_append_computed(&builder, name, group > 0 ? 0 : strlen(name), (Loc){0});
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, name);
        copied = end;
    }
    text_append(&builder, text, (size_t)copied, text->length - (size_t)copied);
    const Text whole = text_view(&builder);
    if (!text_is_complete(&whole))
        return NULL;
    g_ptr_array_extend(macros, names, NULL, NULL);
    return text_finish(arena, &builder);
}

bool source_is_buildable(const Text *text) {
    if (text_is_complete(text))
        return true;
    g_autoptr(Arena) scratch = arena_new();
    return source_holes_to_macros(scratch, text, arena_ptr_array(scratch));
}

bool source_is_template(const char *text) {
    return g_regex_match_simple(
        "(//.*|/\\*(?s:.*?)\\*/|\".*\"|=\\s*\\{\\{)(*SKIP)(*FAIL)|@\\w+@|\\$[{\\w]|%\\(\\w+\\)[sdf]\\b|\\{\\{ *[A-Za-z_]\\w* *\\}\\}",
        text, G_REGEX_RAW, 0);
}
