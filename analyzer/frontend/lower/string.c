// String literals, and for host code the places at which their bytes are written.
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/lower/internal.h"

#include <string.h>

static const char *read_digits(const char *at, int base, unsigned most, gunichar *value) {
    for (*value = 0; most > 0 && g_ascii_isxdigit(*at) && g_ascii_xdigit_value(*at) < base; most--)
        *value = *value * base + g_ascii_xdigit_value(*at++);
    return at;
}

// Appends what the escape after a backslash stands for, and returns its end. g_strcompress knows too few.
static const char *decode_escape(const char *at, GString *bytes) {
    static const char names[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    gunichar value = (unsigned char)*at;
    const char *end = at + 1;
    if (*at == '\0')
        return at;
    if (*at == '\n' || *at == '\r')
        return end + (at[0] == '\r' && at[1] == '\n');
    if (*at == 'u' || *at == 'U') {
        end = read_digits(end, 16, *at == 'u' ? 4 : 8, &value);
        g_string_append_unichar(bytes, value);
        return end;
    }
    if (*at == 'x')
        end = read_digits(end, 16, UINT_MAX, &value);
    else if (*at >= '0' && *at <= '7')
        end = read_digits(at, 8, 3, &value);
    else if (strchr(names, *at))
        value = (gunichar)meanings[strchr(names, *at) - names];
    g_string_append_c(bytes, (char)value);
    return end;
}

// Decodes one escape, or the plain text up to the next, and returns its end.
static const char *decode_run(const char *at, GString *bytes) {
    if (*at == '\\')
        return decode_escape(at + 1, bytes);
    const size_t length = strcspn(at, "\\\"\n");
    g_string_append_len(bytes, at, (gssize)length);
    return at + length;
}

static bool ends_literal(char c) {
    return c == '"' || c == '\n' || c == '\0';
}

static void decode_literal(const char *quote, GString *bytes) {
    for (const char *at = quote + 1; !ends_literal(*at);)
        at = decode_run(at, bytes);
}

// Lays the bytes of a string beside the source that gave them. Clang does not say where its tokens are.
typedef struct {
    const GString *bytes;
    size_t placed; // How many of them have a piece.
    const Source *source;
    Loc macro; // The last one that was passed: bytes that are found nowhere else are put down to it.
    GArray *pieces;
} OriginMap;

static void place_bytes(OriginMap *map, size_t count, Loc origin) {
    if (count == 0)
        return;
    const SourcePiece piece = {(uint32_t)map->placed, origin};
    g_array_append_val(map->pieces, piece);
    map->placed += count;
}

static void map_literal(OriginMap *map, const char *quote) {
    g_autoptr(GString) decoded = g_string_new(NULL);
    decode_literal(quote, decoded);
    const char *rest = map->bytes->str + map->placed;
    const char *found = memmem(rest, map->bytes->len - map->placed, decoded->str, decoded->len);
    if (!found) // The preprocessor left it out.
        return;
    place_bytes(map, found - rest, map->macro);
    for (const char *at = quote + 1; !ends_literal(*at);) {
        const char *end = decode_run(at, g_string_truncate(decoded, 0));
        place_bytes(map, decoded->len, loc_between(map->source, at, end));
        at = end;
    }
}

// Line by line, since the compiler drops the carriage returns.
static void map_raw(OriginMap *map, const char *at, const char *end) {
    while (at < end) {
        const char *line_end = memchr(at, '\r', end - at);
        const size_t length = (line_end ? line_end : end) - at;
        const char *rest = map->bytes->str + map->placed;
        const char *found = memmem(rest, map->bytes->len - map->placed, at, length);
        if (!found)
            return;
        place_bytes(map, found - rest, map->macro);
        place_bytes(map, length, loc_between(map->source, at, at + length));
        at += length + 1;
    }
}

// The argument of a macro that makes a string of it: the same tokens, with at most a space between them.
static void map_stringified(OriginMap *map, const char *at, const char *end) {
    for (at = lex_skip_blanks(at); at < end && map->placed < map->bytes->len;) {
        const char *token_end = lex_skip_token(at);
        const size_t length = token_end - at;
        const char *rest = map->bytes->str + map->placed;
        if (strncmp(rest, at, length) == 0)
            place_bytes(map, length + (rest[length] == ' '),
                        loc_between(map->source, at, token_end + (rest[length] == ' ')));
        else
            return;
        at = lex_skip_blanks(token_end);
    }
}

static const char *map_macro(OriginMap *map, const char *name) {
    const char *end = lex_skip_word(name);
    const char *open = lex_skip_blanks(end);
    if (*open == '(') {
        end = lex_skip_group(open);
        map_stringified(map, open + 1, end - 1);
    }
    map->macro = loc_between(map->source, name, end);
    return end;
}

static void map_from(OriginMap *map, Loc start) {
    map->source = start.source;
    const char *at = start.source->text + start.begin;
    for (; map->placed < map->bytes->len; at = lex_skip_blanks(at)) {
        const Token token = lex_first(at, LANGUAGE_CXX);
        if (token.kind == TOKEN_RAW_STRING) {
            const char *begin = NULL, *end = NULL;
            token_raw_contents(token, &begin, &end);
            map_raw(map, begin, end);
            at = token.end;
        } else if (*at == '"') {
            map_literal(map, at);
            at = token.end;
        } else if (*at == '#') {
            at = lex_last_on_line(token).end;
        } else if (lex_is_word_char(*at)) {
            at = map_macro(map, at);
        } else {
            return;
        }
    }
}

static void map_pieces(Lowerer *lowerer, Expr *string, const GString *bytes) {
    if (!string->loc.source)
        return;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(SourcePiece));
    OriginMap map = {.bytes = bytes, .macro = string->loc, .pieces = pieces};
    if (string->macro)
        map_from(&map, *string->macro);
    map_from(&map, string->loc);
    place_bytes(&map, bytes->len - map.placed, map.macro);
    string->string.pieces = arena_copy(lowerer->arena, pieces->data, pieces->len, sizeof(SourcePiece));
    string->string.piece_count = pieces->len;
}

const Expr *lower_string(Lowerer *lowerer, Node *node) {
    const Type *type = lower_type(lowerer, clang_getCursorType(node->cursor));
    if (type->kind != TYPE_ARRAY || type->element->size != 1)
        return lower_opaque(lowerer, node, "a wide string");
    // Clang spells the whole string as one literal.
    g_autoptr(GString) bytes = g_string_new(NULL);
    const CXString spelling = clang_getCursorSpelling(node->cursor);
    const char *quote = strchr(clang_getCString(spelling), '"');
    if (quote)
        decode_literal(quote, bytes);
    clang_disposeString(spelling);

    Expr *expr = new_expr(lowerer, EXPR_STRING, type, node);
    expr->string.bytes = arena_copy(lowerer->arena, bytes->str, bytes->len + 1, 1);
    expr->string.length = bytes->len;
    if (lowerer->unit->language != LANGUAGE_OPENCL)
        map_pieces(lowerer, expr, bytes);
    return expr;
}
