// Finds where each byte of a string is written, so that a finding in a kernel has its place in the host.
// CPython gives the value; this only walks the literal beside it.
#include "analyzer/frontend/python/lower.h"

// A place in a run of adjacent literals.
typedef struct {
    const Source *source;
    const char *at, *end;
    const char *quote;   // That opened the present literal.
    size_t quote_length; // 0 between literals.
    bool is_raw, is_format, is_bytes;
} LiteralReader;

static void open_literal(LiteralReader *reader) {
    reader->is_raw = reader->is_format = reader->is_bytes = false;
    for (; reader->at < reader->end && *reader->at != '"' && *reader->at != '\''; reader->at++) {
        if (*reader->at == '#')
            reader->at += strcspn(reader->at, "\r\n") - 1;
        else if (g_ascii_tolower(*reader->at) == 'r')
            reader->is_raw = true;
        else if (g_ascii_tolower(*reader->at) == 'f')
            reader->is_format = true;
        else if (g_ascii_tolower(*reader->at) == 'b')
            reader->is_bytes = true;
    }
    if (reader->at >= reader->end)
        return;
    reader->quote = reader->at;
    reader->quote_length = reader->at[1] == *reader->at && reader->at[2] == *reader->at ? 3 : 1;
    reader->at += reader->quote_length;
}

static void skip_field(LiteralReader *reader) {
    unsigned depth = 0;
    do {
        depth += (*reader->at == '{') - (*reader->at == '}');
    } while (++reader->at < reader->end && depth > 0);
}

static size_t line_end_length(const char *at) {
    return at[0] == '\r' && at[1] == '\n' ? 2 : at[0] == '\r' || at[0] == '\n';
}

// Moves past all that stands for no character of the constant parts.
static void find_character(LiteralReader *reader) {
    while (reader->at < reader->end) {
        const char *at = reader->at;
        if (reader->quote_length == 0) {
            open_literal(reader);
        } else if (strncmp(at, reader->quote, reader->quote_length) == 0) {
            reader->at += reader->quote_length;
            reader->quote_length = 0;
        } else if (reader->is_format && at[0] == '{' && at[1] != '{') {
            skip_field(reader);
        } else if (!reader->is_raw && at[0] == '\\' && line_end_length(at + 1) > 0) {
            reader->at += 1 + line_end_length(at + 1);
        } else {
            return;
        }
    }
}

static size_t escape_length(const LiteralReader *reader) {
    static const struct {
        char letter;
        size_t length;
    } escapes[] = {{'x', 4}, {'u', 6}, {'U', 10}};
    const char *after = reader->at + 1;
    if (reader->is_bytes && strchr("uUN", *after))
        return 1;
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        if (*after == escapes[i].letter)
            return escapes[i].length;
    if (*after == 'N')
        return strcspn(after, "}") + 2;
    return 1 + (strchr("\\'\"abfnrtv", *after) ? 1 : MIN(strspn(after, "01234567"), 3));
}

// How many bytes spell the character at which the reader stands.
static size_t spelling_length(const LiteralReader *reader) {
    const char *at = reader->at;
    if (at[0] == '\\' && !reader->is_raw)
        return escape_length(reader);
    if (reader->is_format && (at[0] == '{' || at[0] == '}'))
        return 2;
    return MAX(line_end_length(at), (size_t)(g_utf8_next_char(at) - at));
}

static void add_origin(GArray *pieces, uint32_t offset, Loc origin) {
    SourcePiece *last = pieces->len > 0 ? &g_array_index(pieces, SourcePiece, pieces->len - 1) : NULL;
    const SourcePiece piece = {.offset = offset, .origin = origin};
    if (last && last->origin.end == origin.begin &&
        offset - last->offset == origin.begin - last->origin.begin)
        last->origin.end = origin.end;
    else
        g_array_append_val(pieces, piece);
}

static const Expr *lower_constant_part(PyLowerer *lowerer, LiteralReader *reader, PyNode *constant) {
    const char *value = syntax_text(constant, "value");
    const size_t length = json_string_length(syntax_child(constant, "value"));
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(SourcePiece));
    bool is_escaped = false; // In a raw string, a backslash stays, and keeps a quote from ending it.
    for (const char *character = value; character < value + length; character = g_utf8_next_char(character)) {
        if (!is_escaped)
            find_character(reader);
        if (reader->at >= reader->end)
            break;
        is_escaped = !is_escaped && reader->is_raw && *reader->at == '\\' && reader->at[1] != '{';
        const uint32_t begin = (uint32_t)(reader->at - reader->source->text);
        reader->at += MIN(spelling_length(reader), (size_t)(reader->end - reader->at));
        add_origin(pieces, (uint32_t)(character - value),
                   (Loc){reader->source, begin, (uint32_t)(reader->at - reader->source->text)});
    }
    return IR_CALL(lowerer, STR, ir_string(lowerer, value, length, pieces));
}

static const Expr *lower_field(PyLowerer *lowerer, PyNode *field) {
    const Expr *value = pylower_expr(lowerer, syntax_child(field, "value"));
    const json_int_t conversion = json_integer_value(syntax_child(field, "conversion"));
    const bool is_quoted = conversion == 'r' || conversion == 'a';
    return IR_CALL(lowerer, FORMAT, value,
                   is_quoted ? ir_unknown(lowerer)
                             : pylower_expr(lowerer, syntax_child(field, "format_spec")));
}

const Expr *pylower_string(PyLowerer *lowerer, PyNode *node) {
    const Source *source = lowerer->unit->source;
    LiteralReader reader = {
        .source = source, .at = source->text + lowerer->loc.begin, .end = source->text + lowerer->loc.end};
    if (syntax_is(node, "Constant"))
        return lower_constant_part(lowerer, &reader, node);
    const Expr *whole = IR_CALL(lowerer, STR, ir_name(lowerer, ""));
    FOR_EACH_CHILD(part, node, "values") {
        const Expr *next = syntax_is(part, "Constant") ? lower_constant_part(lowerer, &reader, part)
                                                       : lower_field(lowerer, part);
        whole = IR_CALL(lowerer, BINARY, ir_name(lowerer, "Add"), whole, next);
    }
    return whole;
}
