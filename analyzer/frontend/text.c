#include "analyzer/frontend/text.h"

const char *text_skip_spaces(const char *at) {
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

const char *text_skip_word(const char *at) {
    while (text_is_word_char(*at))
        at++;
    return at;
}

const char *text_skip_blanks(const char *at) {
    for (;;) {
        if (g_ascii_isspace(at[0]) || (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            at = close ? close + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static const char *skip_quoted(const char *at) {
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n') {
        if (at[0] == '\\' && at[1])
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
        at++;
    }
    return *at == quote ? at + 1 : at;
}

bool text_raw_string(const char *at, const char **begin, const char **end) {
    enum { MAX_DELIMITER = 16 };
    at += at[0] == 'u' && at[1] == '8' ? 2 : at[0] == 'u' || at[0] == 'U' || at[0] == 'L';
    if (at[0] != 'R' || at[1] != '"')
        return false;
    const char *delimiter = at + 2;
    const size_t length = strcspn(delimiter, "( \n");
    if (delimiter[length] != '(' || length > MAX_DELIMITER)
        return false;
    g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)length, delimiter);
    *begin = delimiter + length + 1;
    *end = strstr(*begin, closer);
    return *end;
}

const char *text_skip_token(const char *at) {
    const char *begin = NULL;
    const char *end = NULL;
    if (text_raw_string(at, &begin, &end))
        return strchr(end, '"') + 1;
    if (text_is_word_char(*at))
        return text_skip_word(at);
    if (*at == '"' || *at == '\'')
        return skip_quoted(at);
    return *at ? at + 1 : at;
}

const char *text_next_token(const char *at) {
    return text_skip_blanks(text_skip_token(at));
}

const char *text_line_end(const char *at) {
    for (;; at++) {
        at += strcspn(at, "\\\r\n");
        if (*at != '\\')
            return at;
        at += at[1] == '\r';
        at += at[1] == '\n';
    }
}

const char *text_next_macro_name(const char *at) {
    static const char keyword[] = "define";
    at = strstr(at, keyword);
    return at ? text_skip_blanks(at + strlen(keyword)) : NULL;
}

const char *text_skip_group(const char *at) {
    for (int depth = 0;; at = text_skip_blanks(at)) {
        depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
        at = text_skip_token(at);
        if (depth <= 0 || !*at)
            return at;
    }
}

bool text_starts_with_word(const char *at, const char *word) {
    return text_starts_with(at, word) && !text_is_word_char(at[strlen(word)]);
}

const char *text_find_word(const char *at, const char *word) {
    while (*at && !text_starts_with_word(at, word))
        at = text_is_word_char(*at) ? text_skip_word(at) : at + 1;
    return at;
}
