#include "cli/findings/ignore_scope.h"

#include <string.h>

#define QUOTED "\"(?:[^\"\\\\\\r\\n]++|\\\\\\r?[\\s\\S])*+\"|'(?:[^'\\\\\\r\\n]++|\\\\\\r?[\\s\\S])*+'"

// Group 1 is a token. A line for the preprocessor is one, but a #pragma belongs to what follows it.
static const char c_token[] =
    "(?://|#[ \\t]*pragma\\b)[^\\r\\n]*+|/\\*[\\s\\S]*?\\*/|"
    "(#(?:[^\\\\\\r\\n]++|\\\\\\r?[\\s\\S])*+|(?:u8|[uUL])?R\"([^(\\s]*+)\\([\\s\\S]*?\\)\\2\"|" QUOTED
    "|\\w++|\\S)";
static const char python_token[] =
    "#[^\\r\\n]*+|(\"\"\"[\\s\\S]*?\"\"\"|'''[\\s\\S]*?'''|" QUOTED "|\\\\\\s++|\\w++|\\S)";

typedef struct {
    const Source *source;
    GRegex *pattern;
    Loc token; // Empty at the end of the text.
} Lexer;

static void advance(Lexer *lexer) {
    const Source *source = lexer->source;
    for (int begin = -1, end = (int)lexer->token.end; begin < 0;) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(lexer->pattern, source->text, source->length, end, 0, &match, NULL))
            begin = end = (int)source->length;
        else if (g_match_info_fetch_pos(match, 0, &begin, &end) && g_match_info_get_match_count(match) == 1)
            begin = -1;
        lexer->token = (Loc){source, (uint32_t)begin, (uint32_t)end};
    }
}

static bool is_at(const Lexer *lexer, const char *text) {
    return lexer->token.end - lexer->token.begin == strlen(text) &&
           strncmp(lexer->source->text + lexer->token.begin, text, strlen(text)) == 0;
}

static bool is_at_end(const Lexer *lexer) {
    return lexer->token.begin == lexer->token.end;
}

static int depth_change(const Lexer *lexer) {
    return (is_at(lexer, "(") || is_at(lexer, "[") || is_at(lexer, "{")) -
           (is_at(lexer, ")") || is_at(lexer, "]") || is_at(lexer, "}"));
}

static uint32_t end_of_c_statement(Lexer *lexer) {
    if (lexer->source->text[lexer->token.begin] == '#')
        return lexer->token.end;
    uint32_t end = lexer->token.begin;
    for (int depth = 0, open_loops = 0; !is_at_end(lexer) && (depth += depth_change(lexer)) >= 0;) {
        const bool may_end = depth == 0 && (is_at(lexer, ";") || is_at(lexer, "}"));
        open_loops += depth == 0 && is_at(lexer, "do");
        end = lexer->token.end;
        advance(lexer);
        if (may_end && open_loops > 0 && is_at(lexer, "while"))
            open_loops--;
        else if (may_end && !is_at(lexer, "else") && !is_at(lexer, "catch"))
            break;
    }
    return end;
}

static uint32_t column_at(const Source *source, uint32_t offset) {
    return offset - source->line_starts[source_line_at(source, offset) - 1];
}

static bool continues_block(const Lexer *lexer) {
    return is_at(lexer, "else") || is_at(lexer, "elif") || is_at(lexer, "except") || is_at(lexer, "finally");
}

static uint32_t end_of_python_statement(Lexer *lexer) {
    const Source *source = lexer->source;
    const uint32_t indent = column_at(source, lexer->token.begin);
    uint32_t end = lexer->token.begin;
    bool is_decorator = is_at(lexer, "@");
    for (int depth = 0; !is_at_end(lexer) && (depth += depth_change(lexer)) >= 0;) {
        end = lexer->token.end;
        advance(lexer);
        const uint32_t column = column_at(source, lexer->token.begin);
        if (depth > 0 || column > indent || lexer->token.begin == end)
            continue;
        if (column < indent || !(is_decorator || continues_block(lexer)))
            break;
        is_decorator = is_at(lexer, "@");
    }
    return end;
}

Loc ignore_scope(Loc directive, Language language) {
    const Source *source = directive.source;
    const char *at = source->text + directive.begin;
    const uint32_t column = column_at(source, directive.begin);
    g_autofree char *before = g_strndup(at - column, column);
    if (!g_regex_match_simple("^[\\s/*!#]*(clcheck:\\s*)?$", before, G_REGEX_RAW, 0))
        return directive;

    const bool is_python = language == LANGUAGE_PYTHON;
    const char *closer = is_python || strstr(before, "//") ? NULL : strstr(at, "*/");
    const char *after = closer ? closer + 2 : at + strcspn(at, "\r\n");
    g_autoptr(GRegex) pattern = g_regex_new(is_python ? python_token : c_token, G_REGEX_RAW, 0, NULL);
    Lexer lexer = {source, pattern, {.end = (uint32_t)(after - source->text)}};
    advance(&lexer);
    const uint32_t begin = lexer.token.begin;
    const uint32_t end = is_python ? end_of_python_statement(&lexer) : end_of_c_statement(&lexer);
    return end > begin ? (Loc){source, begin, end} : directive;
}
