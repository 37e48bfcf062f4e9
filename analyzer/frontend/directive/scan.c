// analyzer/frontend/directive/scan.c: finds the comments that start with `clcheck:`.
// It runs before the compiler does, since `std=` says how to compile, so it steps over literals by itself.
#include "analyzer/frontend/directive/directive.h"

static const char keyword[] = "clcheck:";

typedef struct {
    Arena *arena;
    const Source *source;
    Language language;
    GArray *phrases;
} Scanner;

// The bytes in a backslash and the line end that it cancels, or 0.
static size_t splice_length(const char *at) {
    return text_starts_with(at, "\\\r\n")                                 ? 3
           : text_starts_with(at, "\\\n") || text_starts_with(at, "\\\r") ? 2
                                                                          : 0;
}

static bool is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static const char *line_comment_end(const Scanner *scanner, const char *at) {
    while (*at && !is_line_end(*at))
        at += scanner->language == LANGUAGE_PYTHON ? 1 : MAX(splice_length(at), 1);
    return at;
}

// The text after the first `closer`, or the end of the text.
static const char *skip_past(const char *at, const char *closer) {
    const char *found = strstr(at, closer);
    return found ? found + strlen(closer) : at + strlen(at);
}

// One that is not closed ends with its line, as an apostrophe in `#error don't` does.
static const char *skip_literal(const Scanner *scanner, const char *at) {
    const size_t quotes = scanner->language == LANGUAGE_PYTHON && at[1] == *at && at[2] == *at ? 3 : 1;
    const char *opener = at;
    for (at += quotes; *at && (quotes > 1 || !is_line_end(*at)); at++) {
        if (strncmp(at, opener, quotes) == 0)
            return at + quotes;
        if (*at == '\\' && at[1])
            at += MAX(splice_length(at), 2) - 1;
    }
    return at;
}

// A name or a number, with the raw string or the digit separators that only a host's code has.
static const char *skip_word(const Scanner *scanner, const char *start) {
    const char *at = text_skip_word(start);
    if (scanner->language != LANGUAGE_C && scanner->language != LANGUAGE_CXX)
        return at;
    const char *begin = NULL, *end = NULL;
    if (text_raw_string(start, &begin, &end))
        return text_skip_token(start);
    while (g_ascii_isdigit(*start) && *at == '\'' && text_is_word_char(at[1]))
        at = text_skip_word(at + 1);
    return at;
}

static void blank(char *start, const char *end) {
    memset(start, ' ', end - start);
}

// Leaves only the words: no line ends, no `*` in a block comment's margin, no comments within.
static void clean(char *text, bool is_block) {
    for (char *at = text; *at; at++) {
        if (splice_length(at)) {
            blank(at, at + splice_length(at));
        } else if (is_line_end(*at)) {
            const char *margin = text_skip_spaces(at);
            blank(at, margin + (is_block && *margin == '*' && (!margin[1] || g_ascii_isspace(margin[1]))));
        } else if (text_starts_with(at, "//")) {
            *at = '\0';
            return;
        } else if (text_starts_with(at, "/*")) {
            blank(at, skip_past(at + 2, "*/"));
        }
    }
}

static void add_phrase(const Scanner *scanner, const char *start, const char *end, bool is_block) {
    char *text = arena_strndup(scanner->arena, start, end - start);
    clean(text, is_block);
    const uint32_t begin = (uint32_t)(start - scanner->source->text);
    const Phrase whole = {.text = text, .loc = {.source = scanner->source, .begin = begin}};
    const Phrase phrase = phrase_part(scanner->arena, whole, text, strlen(text));
    g_array_append_val(scanner->phrases, phrase);
}

// What follows the keyword, if only spaces and the marks of a documentation comment come before it.
static const char *after_keyword(const char *at, const char *end, const char *marks) {
    at += strspn(at, marks);
    return at < end && text_starts_with(at, keyword) ? at + strlen(keyword) : NULL;
}

// Within a block comment that is a directive, each further line that starts with the keyword is another.
static void read_block_comment(const Scanner *scanner, const char *body, const char *end) {
    const char *start = after_keyword(body, end, "*! \t\r\n");
    if (!start)
        return;
    for (const char *at = start; at < end; at++) {
        const char *next = is_line_end(*at) ? after_keyword(at + 1, end, "* \t") : NULL;
        if (next) {
            add_phrase(scanner, start, at, true);
            start = next;
        }
    }
    while (end > start && end[-1] == '*')
        end--;
    add_phrase(scanner, start, end, true);
}

static const char *scan_block_comment(const Scanner *scanner, const char *body) {
    const char *closer = strstr(body, "*/");
    const char *end = closer ? closer : body + strlen(body);
    read_block_comment(scanner, body, end);
    return closer ? closer + 2 : end;
}

static const char *scan_line_comment(const Scanner *scanner, const char *body) {
    const char *end = line_comment_end(scanner, body);
    const char *start = after_keyword(body + (*body == '/' || *body == '!'), end, " \t");
    if (start)
        add_phrase(scanner, start, end, false);
    return end;
}

static const char *scan_token(const Scanner *scanner, const char *at) {
    if (*at == '"' || *at == '\'')
        return skip_literal(scanner, at);
    if (text_is_word_char(*at))
        return skip_word(scanner, at);
    if (scanner->language == LANGUAGE_PYTHON)
        return *at == '#' ? scan_line_comment(scanner, at + 1) : at + 1;
    if (text_starts_with(at, "//"))
        return scan_line_comment(scanner, at + 2);
    return text_starts_with(at, "/*") ? scan_block_comment(scanner, at + 2) : at + 1;
}

GArray *directives_scan(Arena *arena, const Source *source, Language language) {
    const Scanner scanner = {arena, source, language, arena_array(arena, sizeof(Phrase))};
    if (strstr(source->text, keyword))
        for (const char *at = source->text; *at;)
            at = scan_token(&scanner, at);
    return scanner.phrases;
}
