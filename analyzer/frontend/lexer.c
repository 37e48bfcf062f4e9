#include "analyzer/frontend/lexer.h"

enum { MAX_RAW_DELIMITER = 16 };

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// As compilers do, it allows spaces after the backslash.
const char *lex_skip_splice(const char *at) {
    if (*at != '\\')
        return at;
    const char *end = at + 1 + strspn(at + 1, " \t\f\v");
    return is_line_end(*end) ? end + 1 + (end[0] == '\r' && end[1] == '\n') : at;
}

// The first byte from `at` on that is no part of a splice.
static inline const char *unspliced(const char *at) {
    for (const char *next; *at == '\\' && (next = lex_skip_splice(at)) != at;)
        at = next;
    return at;
}

static bool is_host_c(Language language) {
    return language == LANGUAGE_C || language == LANGUAGE_CXX;
}

// Each of these gives the end of one kind of token, which never takes in a splice that follows it.

static const char *line_comment_end(const char *at) {
    for (;; at = MAX(lex_skip_splice(at), at + 1)) {
        at += strcspn(at, "\\\r\n");
        if (*at != '\\')
            return at;
    }
}

static const char *block_comment_end(const char *body) {
    for (const char *at = body;; at++) {
        at += strcspn(at, "*");
        if (!*at)
            return at;
        if (*unspliced(at + 1) == '/')
            return unspliced(at + 1) + 1;
    }
}

static const char *identifier_end(const char *at) {
    const char *end = lex_skip_word(at);
    while (lex_is_word_char(*unspliced(end)))
        end = lex_skip_word(unspliced(end));
    return end;
}

static const char *number_end(const char *at, Language language) {
    for (;;) {
        const char *next = unspliced(at + 1);
        const bool is_sign = (*next == '+' || *next == '-') && strchr("eEpP", *at);
        const bool is_separator =
            *next == '\'' && is_host_c(language) && lex_is_word_char(*unspliced(next + 1));
        if (!lex_is_word_char(*next) && *next != '.' && !is_sign && !is_separator)
            return at + 1;
        at = next;
    }
}

static const char *quoted_end(const char *quote, Language language) {
    const size_t quotes = language == LANGUAGE_PYTHON && quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    for (const char *at = quote + quotes;; at++) {
        at = unspliced(at);
        if (!*at || (quotes == 1 && is_line_end(*at)))
            return at;
        if (*at == *quote && strncmp(at, quote, quotes) == 0)
            return at + quotes;
        if (*at == '\\') {
            // C joins lines before it reads escapes, and Python reads both in one pass.
            const char *escaped = language == LANGUAGE_PYTHON ? at + 1 : unspliced(at + 1);
            at = *escaped && !is_line_end(*escaped) ? escaped : escaped - 1;
        }
    }
}

// The `(` after a raw string's delimiter, or NULL if there is none.
static const char *raw_opener(const char *quote) {
    const char *at = quote + 1;
    while (at - quote <= MAX_RAW_DELIMITER && g_ascii_isgraph(*at) && !strchr("()\\", *at))
        at++;
    return *at == '(' ? at : NULL;
}

// The `)` before the closing delimiter, or the end of the text. Splices mean nothing here.
static const char *raw_closer(const char *quote, const char *opener) {
    const size_t length = opener - (quote + 1);
    for (const char *at = opener;; at++) {
        at += strcspn(at, ")");
        if (!*at || (strncmp(at + 1, quote + 1, length) == 0 && at[length + 1] == '"'))
            return at;
    }
}

static const char *punctuator_end(const char *at) {
    const char *second = unspliced(at + 1);
    if (*second == *at && (*at == '<' || *at == '>' || *at == '.')) {
        const char *third = unspliced(second + 1);
        if (*third == (*at == '.' ? '.' : '='))
            return third + 1;
        return *at == '.' ? at + 1 : second + 1;
    }
    const bool is_pair = (*second == *at && strchr("+-&|#:", *at)) ||
                         (*second == '=' && strchr("<>=!+-*/%&|^", *at)) || (*at == '-' && *second == '>');
    return is_pair ? second + 1 : at + 1;
}

static void read_quoted(Token *token, const char *quote) {
    token->kind = *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    token->end = quoted_end(quote, token->language);
}

// An identifier, or the literal whose prefix it is.
static void read_word(Token *token) {
    token->kind = TOKEN_IDENTIFIER;
    token->end = identifier_end(token->begin);
    const char *quote = unspliced(token->end);
    if (*quote != '"' && *quote != '\'')
        return;
    static const char *const prefixes[][2] = {
        {"", "R"}, {"u8", "u8R"}, {"u", "uR"}, {"U", "UR"}, {"L", "LR"}};
    const char *opener = *quote == '"' && is_host_c(token->language) ? raw_opener(quote) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && token->kind == TOKEN_IDENTIFIER; i++) {
        if (token_is(*token, prefixes[i][0])) {
            read_quoted(token, quote);
        } else if (opener && token_is(*token, prefixes[i][1])) {
            const char *closer = raw_closer(quote, opener);
            token->kind = TOKEN_RAW_STRING;
            token->end = *closer ? closer + (opener - quote) + 1 : closer;
        }
    }
}

static Token read_token(const char *at, Language language, bool starts_line) {
    for (at = unspliced(at); g_ascii_isspace(*at) || *at == '\v'; at = unspliced(at + 1))
        starts_line |= is_line_end(*at);

    Token token = {at, at, TOKEN_END, language, starts_line};
    if (!*at)
        return token;
    const char *second = unspliced(at + 1);
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(*second))) {
        token.kind = TOKEN_NUMBER;
        token.end = number_end(at, language);
    } else if (lex_is_word_char(*at)) {
        read_word(&token);
    } else if (*at == '"' || *at == '\'') {
        read_quoted(&token, at);
    } else if (language == LANGUAGE_PYTHON && *at == '#') {
        token.kind = TOKEN_COMMENT;
        token.end = at + strcspn(at, "\r\n");
    } else if (language != LANGUAGE_PYTHON && *at == '/' && (*second == '/' || *second == '*')) {
        token.kind = TOKEN_COMMENT;
        token.end = *second == '/' ? line_comment_end(second) : block_comment_end(second + 1);
    } else {
        token.kind = TOKEN_PUNCTUATOR;
        token.end = punctuator_end(at);
    }
    return token;
}

Token lex_first_with_comments(const char *at, Language language) {
    return read_token(at, language, true);
}

// A comment counts as one space, whatever line ends it holds.
Token lex_next_with_comments(Token token) {
    return read_token(token.end, token.language, token.kind == TOKEN_COMMENT && token.starts_line);
}

static Token skip_comments(Token token) {
    while (token.kind == TOKEN_COMMENT)
        token = lex_next_with_comments(token);
    return token;
}

Token lex_first(const char *at, Language language) {
    return skip_comments(lex_first_with_comments(at, language));
}

Token lex_next(Token token) {
    return skip_comments(lex_next_with_comments(token));
}

bool token_is(Token token, const char *spelling) {
    for (const char *at = token.begin; at < token.end; at = unspliced(at + 1))
        if (*at != *spelling++)
            return false;
    return !*spelling;
}

const char *token_spelling(Token token, GString *buffer) {
    g_string_truncate(buffer, 0);
    for (const char *at = token.begin; at < token.end; at = unspliced(at + 1))
        g_string_append_c(buffer, *at);
    return buffer->str;
}

int token_nesting(Token token) {
    const char c = *token.begin;
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

void token_raw_contents(Token token, const char **begin, const char **end) {
    const char *quote = token.begin + strcspn(token.begin, "\""), *opener = quote + strcspn(quote, "(");
    *begin = opener + 1;
    *end = raw_closer(quote, opener);
}

Token lex_last_on_line(Token token) {
    for (Token next = lex_next(token); token_continues_line(next); next = lex_next(next))
        token = next;
    return token;
}

bool lex_find_directive(Token *token, const char *name) {
    while (token->kind != TOKEN_END) {
        const bool is_directive = token_starts_directive(*token);
        *token = lex_next(*token);
        if (is_directive && token_continues_line(*token) && token_is(*token, name)) {
            *token = lex_next(*token);
            if (token_continues_line(*token))
                return true;
        }
    }
    return false;
}

// A header's name has no escapes and no comments, so it is read as bytes.
char *lex_find_include(Token *token, bool *is_quoted) {
    while (lex_find_directive(token, "include")) {
        *is_quoted = *token->begin == '"';
        const char *name = token->begin + 1, *end = name + strcspn(name, *is_quoted ? "\"\r\n" : ">\r\n");
        if ((*is_quoted || *token->begin == '<') && end > name && *end && !is_line_end(*end)) {
            *token = skip_comments(read_token(end + 1, token->language, false));
            return g_strndup(name, end - name);
        }
    }
    return NULL;
}

const char *lex_skip_blanks(const char *at) {
    return lex_first(at, LANGUAGE_CXX).begin;
}

const char *lex_skip_token(const char *at) {
    const Token token = lex_first_with_comments(at, LANGUAGE_CXX);
    return token.begin == at && token.kind != TOKEN_COMMENT ? token.end : at + 1;
}

const char *lex_next_token(const char *at) {
    return lex_next(lex_first(at, LANGUAGE_CXX)).begin;
}

const char *lex_skip_group(const char *at) {
    Token token = lex_first(at, LANGUAGE_CXX);
    for (int depth = token_nesting(token); depth > 0 && token.kind != TOKEN_END;
         depth += token_nesting(token))
        token = lex_next(token);
    return token.end;
}

const char *lex_skip_spaces(const char *at) {
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

const char *lex_skip_word(const char *at) {
    while (lex_is_word_char(*at))
        at++;
    return at;
}

bool lex_starts_with_word(const char *at, const char *word) {
    return lex_starts_with(at, word) && !lex_is_word_char(at[strlen(word)]);
}

const char *lex_find_word(const char *at, const char *word) {
    while (*at && !lex_starts_with_word(at, word))
        at = lex_is_word_char(*at) ? lex_skip_word(at) : at + 1;
    return at;
}
