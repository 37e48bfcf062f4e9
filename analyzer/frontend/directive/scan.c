// analyzer/frontend/directive/scan.c: finds the comments that start with `clcheck:`.
// It runs before the compiler does, since `std=` says how to compile.
#include "analyzer/frontend/directive/directive.h"

static const char keyword[] = "clcheck:";

typedef struct {
    Arena *arena;
    const Source *source;
    GArray *phrases;
    Token comment;
} CommentReader;

static bool is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static void fill_with_spaces(char *start, const char *end) {
    memset(start, ' ', end - start);
}

// Leaves only the words: no line ends, no `*` in a block comment's margin, no comments within.
static void clean(char *text, bool is_block) {
    for (char *at = text; *at; at++) {
        if (lex_skip_splice(at) != at) {
            fill_with_spaces(at, lex_skip_splice(at));
        } else if (is_line_end(*at)) {
            const char *margin = lex_skip_spaces(at);
            fill_with_spaces(
                at, margin + (is_block && *margin == '*' && (!margin[1] || g_ascii_isspace(margin[1]))));
        } else if (lex_starts_with(at, "//")) {
            *at = '\0';
            return;
        } else if (lex_starts_with(at, "/*")) {
            fill_with_spaces(at, lex_first_with_comments(at, LANGUAGE_C).end);
        }
    }
}

static void add_phrase(const CommentReader *reader, const char *start, const char *end, bool is_block) {
    char *text = arena_strndup(reader->arena, start, end - start);
    clean(text, is_block);
    const uint32_t begin = (uint32_t)(start - reader->source->text);
    const Phrase whole = {.text = text,
                          .loc = {.source = reader->source, .begin = begin},
                          .comment_end = (uint32_t)(reader->comment.end - reader->source->text)};
    const Phrase phrase = phrase_part(reader->arena, whole, text, strlen(text));
    g_array_append_val(reader->phrases, phrase);
}

// What follows the keyword, if only spaces and the marks of a documentation comment come before it.
static const char *after_keyword(const char *at, const char *end, const char *marks) {
    at += strspn(at, marks);
    return at < end && lex_starts_with(at, keyword) ? at + strlen(keyword) : NULL;
}

// Within a block comment that is a directive, each further line that starts with the keyword is another.
static void read_block_comment(const CommentReader *reader) {
    const char *body = reader->comment.begin + 2, *end = reader->comment.end;
    if (end - body >= 2 && lex_starts_with(end - 2, "*/"))
        end -= 2;
    const char *start = after_keyword(body, end, "*! \t\r\n");
    if (!start)
        return;
    for (const char *at = start; at < end; at++) {
        const char *next = is_line_end(*at) ? after_keyword(at + 1, end, "* \t") : NULL;
        if (next) {
            add_phrase(reader, start, at, true);
            start = next;
        }
    }
    while (end > start && end[-1] == '*')
        end--;
    add_phrase(reader, start, end, true);
}

static void read_line_comment(const CommentReader *reader) {
    const Token comment = reader->comment;
    const char *body = comment.begin + (*comment.begin == '#' ? 1 : 2);
    const char *start = after_keyword(body + (*body == '/' || *body == '!'), comment.end, " \t");
    if (start)
        add_phrase(reader, start, comment.end, false);
}

GArray *directives_scan(Arena *arena, const Source *source, Language language) {
    GArray *phrases = arena_array(arena, sizeof(Phrase));
    if (!strstr(source->text, keyword))
        return phrases;
    for (Token token = lex_first_with_comments(source->text, language); token.kind != TOKEN_END;
         token = lex_next_with_comments(token)) {
        if (token.kind != TOKEN_COMMENT)
            continue;
        const CommentReader reader = {arena, source, phrases, token};
        if (lex_starts_with(token.begin, "/*"))
            read_block_comment(&reader);
        else
            read_line_comment(&reader);
    }
    return phrases;
}
