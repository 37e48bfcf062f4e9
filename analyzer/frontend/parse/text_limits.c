#include "analyzer/frontend/parse/text_limits.h"

#include "analyzer/frontend/text.h"

#include <string.h>

// Clang's time grows with the square of a chain's length, be it of operators or of `else if`.
enum { MAX_MACRO_TOKENS = 4000000, MAX_STATEMENT_SIGNS = 50000, MAX_DEPTH = 256 };

typedef struct {
    const char *body; // With its parameters.
    uint32_t tokens;  // When it is expanded, up to just past the limit. 0 until that is asked for.
} MacroSize;

typedef struct {
    const Source *source;
    GHashTable *macros; // From a name to its last MacroSize.
} MacroTable;

static MacroSize *macro_named_at(const MacroTable *table, const char *at) {
    if (!text_is_word_char(*at))
        return NULL;
    g_autofree char *name = g_strndup(at, text_skip_word(at) - at);
    return g_hash_table_lookup(table->macros, name);
}

static uint32_t count_tokens(const MacroTable *table, MacroSize *macro) {
    if (macro->tokens)
        return macro->tokens;
    macro->tokens = 1; // Within itself, a macro is a plain word.
    uint32_t tokens = 1;
    const char *end = text_line_end(macro->body);
    for (const char *at = text_skip_blanks(macro->body); at < end; at = text_next_token(at)) {
        MacroSize *inner = macro_named_at(table, at);
        tokens += inner ? count_tokens(table, inner) : 1;
        tokens = MIN(tokens, MAX_MACRO_TOKENS + 1);
    }
    return macro->tokens = tokens;
}

static void read_macros(const MacroTable *table) {
    const char *text = table->source->text;
    for (const char *name = text_next_macro_name(text); name; name = text_next_macro_name(name)) {
        MacroSize *macro = g_new0(MacroSize, 1);
        macro->body = text_skip_word(name);
        g_hash_table_insert(table->macros, g_strndup(name, macro->body - name), macro);
    }
}

static gboolean is_too_long(void *name G_GNUC_UNUSED, void *macro, void *table) {
    return count_tokens(table, macro) > MAX_MACRO_TOKENS;
}

static const char *next_outside_definitions(const char *at) {
    const bool defines = *at == '#' && text_starts_with_word(text_next_token(at), "define");
    return defines ? text_skip_blanks(text_line_end(at)) : text_next_token(at);
}

static const char *find_long_macro(MacroTable *table) {
    if (!g_hash_table_find(table->macros, is_too_long, table))
        return NULL;
    for (const char *at = text_skip_blanks(table->source->text); *at; at = next_outside_definitions(at)) {
        MacroSize *macro = macro_named_at(table, at);
        if (macro && is_too_long(NULL, macro, table))
            return at;
    }
    return NULL;
}

// A statement runs on through each `else`. What is in brackets, and each item of a list, counts for itself.
static const char *find_long_statement(const Source *source) {
    if (source->length <= MAX_STATEMENT_SIGNS)
        return NULL;
    unsigned signs[MAX_DEPTH + 1] = {0}, depth = 0;
    for (const char *at = text_skip_blanks(source->text); *at; at = next_outside_definitions(at)) {
        if (text_is_word_char(*at) || *at == '"')
            continue;
        if (strchr("([{", *at) && depth < MAX_DEPTH)
            signs[++depth] = 0;
        else if (strchr(")]}", *at) && depth > 0)
            depth--;
        if (strchr(",;}#", *at) && !text_starts_with_word(text_next_token(at), "else"))
            signs[depth] = 0;
        else if (++signs[depth] > MAX_STATEMENT_SIGNS)
            return at;
    }
    return NULL;
}

static const char *place_of(Arena *arena, const Source *source, const char *at) {
    const uint32_t offset = (uint32_t)(at - source->text);
    const Loc origin = loc_origin((Loc){source, offset, offset});
    return arena_printf(arena, "%s:%u", origin.source ? origin.source->path : source->path, loc_line(origin));
}

const char *text_limits_check(Arena *arena, const Source *source) {
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    MacroTable table = {source, macros};
    read_macros(&table);
    const char *at = find_long_macro(&table);
    if (at)
        return arena_printf(arena, "%s: the macro '%.*s' expands past the limit of %d tokens",
                            place_of(arena, source, at), (int)(text_skip_word(at) - at), at,
                            MAX_MACRO_TOKENS);
    at = find_long_statement(source);
    if (at)
        return arena_printf(arena, "%s: a statement passes the limit of %d chained operators",
                            place_of(arena, source, at), MAX_STATEMENT_SIGNS);
    return NULL;
}
