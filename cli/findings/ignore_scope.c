#include "cli/findings/ignore_scope.h"

// A #pragma belongs to what follows it.
static Token skip_pragmas(Token token) {
    while (token_is(token, "#") && token_is(lex_next(token), "pragma"))
        token = lex_next(lex_last_on_line(token));
    return token;
}

// A line for the preprocessor counts as one token.
static const char *end_of_c_statement(Token token) {
    if (token_is(token, "#"))
        return lex_last_on_line(token).end;
    const char *end = token.begin;
    for (int depth = 0, open_loops = 0; token.kind != TOKEN_END && (depth += token_nesting(token)) >= 0;) {
        const bool may_end = depth == 0 && (token_is(token, ";") || token_is(token, "}"));
        open_loops += depth == 0 && token_is(token, "do");
        if (token_starts_directive(token))
            token = lex_last_on_line(token);
        end = token.end;
        token = skip_pragmas(lex_next(token));
        if (may_end && open_loops > 0 && token_is(token, "while"))
            open_loops--;
        else if (may_end && !token_is(token, "else") && !token_is(token, "catch"))
            break;
    }
    return end;
}

static uint32_t column_at(const Source *source, const char *at) {
    const uint32_t offset = (uint32_t)(at - source->text);
    return offset - source->line_starts[source_line_at(source, offset) - 1];
}

static bool continues_block(Token token) {
    return token_is(token, "else") || token_is(token, "elif") || token_is(token, "except") ||
           token_is(token, "finally");
}

static const char *end_of_python_statement(const Source *source, Token token) {
    const uint32_t indent = column_at(source, token.begin);
    const char *end = token.begin;
    bool is_decorator = token_is(token, "@");
    for (int depth = 0; token.kind != TOKEN_END && (depth += token_nesting(token)) >= 0;) {
        end = token.end;
        token = lex_next(token);
        const uint32_t column = column_at(source, token.begin);
        if (depth > 0 || column > indent || !token.starts_line)
            continue;
        if (column < indent || !(is_decorator || continues_block(token)))
            break;
        is_decorator = token_is(token, "@");
    }
    return end;
}

Loc ignore_scope(Phrase phrase, Language language) {
    const Source *source = phrase.loc.source;
    const char *at = source->text + phrase.loc.begin;
    const uint32_t column = column_at(source, at);
    g_autofree char *before = g_strndup(at - column, column);
    if (!g_regex_match_simple("^[\\s/*!#]*(clcheck:\\s*)?$", before, G_REGEX_RAW, 0))
        return phrase.loc;

    const Token first = skip_pragmas(lex_first(source->text + phrase.comment_end, language));
    const char *end =
        language == LANGUAGE_PYTHON ? end_of_python_statement(source, first) : end_of_c_statement(first);
    if (end == first.begin)
        return phrase.loc;
    return (Loc){source, (uint32_t)(first.begin - source->text), (uint32_t)(end - source->text)};
}
