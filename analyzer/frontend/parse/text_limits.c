#include "analyzer/frontend/parse/text_limits.h"

#include "analyzer/frontend/lexer.h"

// Clang's time grows with the square of a chain's length, be it of operators or of `else if`.
enum { MAX_MACRO_TOKENS = 4000000, MAX_STATEMENT_SIGNS = 50000, MAX_DEPTH = 256 };

typedef struct {
    Token name;
    uint32_t tokens; // When it is expanded, up to just past the limit. 0 until that is asked for.
} MacroSize;

typedef struct {
    const Source *source;
    GHashTable *macros; // From a name to its last MacroSize.
} MacroTable;

static MacroSize *macro_named(const MacroTable *table, Token name) {
    if (name.kind != TOKEN_IDENTIFIER)
        return NULL;
    g_autofree char *key = g_strndup(name.begin, name.end - name.begin);
    return g_hash_table_lookup(table->macros, key);
}

static uint32_t count_tokens(const MacroTable *table, MacroSize *macro) {
    if (macro->tokens)
        return macro->tokens;
    macro->tokens = 1; // Within itself, a macro is a plain word.
    uint32_t tokens = 1;
    for (Token token = lex_next(macro->name); token_continues_line(token); token = lex_next(token)) {
        MacroSize *inner = macro_named(table, token);
        tokens += inner ? count_tokens(table, inner) : 1;
        tokens = MIN(tokens, MAX_MACRO_TOKENS + 1);
    }
    return macro->tokens = tokens;
}

static void read_macros(const MacroTable *table) {
    if (!strstr(table->source->text, "define"))
        return;
    for (Token name = lex_first(table->source->text, LANGUAGE_CXX); lex_find_directive(&name, "define");) {
        MacroSize *macro = g_new0(MacroSize, 1);
        macro->name = name;
        g_hash_table_insert(table->macros, g_strndup(name.begin, name.end - name.begin), macro);
    }
}

static gboolean is_too_long(void *name G_GNUC_UNUSED, void *macro, void *table) {
    return count_tokens(table, macro) > MAX_MACRO_TOKENS;
}

static Token next_outside_definitions(Token token) {
    const bool defines = token_starts_directive(token) && token_is(lex_next(token), "define");
    return lex_next(defines ? lex_last_on_line(token) : token);
}

static const char *find_long_macro(MacroTable *table) {
    if (!g_hash_table_find(table->macros, is_too_long, table))
        return NULL;
    for (Token token = lex_first(table->source->text, LANGUAGE_CXX); token.kind != TOKEN_END;
         token = next_outside_definitions(token)) {
        MacroSize *macro = macro_named(table, token);
        if (macro && is_too_long(NULL, macro, table))
            return token.begin;
    }
    return NULL;
}

// A statement runs on through each `else`. What is in brackets, and each item of a list, counts for itself.
static const char *find_long_statement(const Source *source) {
    if (source->length <= MAX_STATEMENT_SIGNS)
        return NULL;
    size_t signs[MAX_DEPTH + 1] = {0}, depth = 0;
    for (Token token = lex_first(source->text, LANGUAGE_CXX); token.kind != TOKEN_END;
         token = next_outside_definitions(token)) {
        if (token.kind != TOKEN_PUNCTUATOR)
            continue;
        if (token_nesting(token) > 0 && depth < MAX_DEPTH)
            signs[++depth] = 0;
        else if (token_nesting(token) < 0 && depth > 0)
            depth--;
        if (strchr(",;}#", *token.begin) && !token_is(lex_next(token), "else"))
            signs[depth] = 0;
        else if ((signs[depth] += token.end - token.begin) > MAX_STATEMENT_SIGNS)
            return token.begin;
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
                            place_of(arena, source, at), (int)(lex_skip_word(at) - at), at, MAX_MACRO_TOKENS);
    at = find_long_statement(source);
    if (at)
        return arena_printf(arena, "%s: a statement passes the limit of %d chained operators",
                            place_of(arena, source, at), MAX_STATEMENT_SIGNS);
    return NULL;
}
