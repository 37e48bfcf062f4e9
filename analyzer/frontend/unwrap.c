#include "analyzer/frontend/unwrap.h"

#include "analyzer/frontend/lexer.h"

typedef struct {
    const char *original;
    char *text;
} Unwrapping;

static void blank(const Unwrapping *file, const char *begin, const char *end) {
    for (const char *at = begin; at < end; at++)
        if (*at != '\n' && *at != '\r')
            file->text[at - file->original] = ' ';
}

static void unwrap_raw_string(const Unwrapping *file, Token token) {
    const char *begin = NULL, *end = NULL;
    token_raw_contents(token, &begin, &end);
    blank(file, token.begin, begin);
    blank(file, end, token.end);
}

// Its lines end where it says `\n`, and not where the file's do.
static void unwrap_literal(const Unwrapping *file, const char *previous_end, Token token) {
    const char *open = strchr(token.begin, '"');
    memset(file->text + (previous_end - file->original), ' ', (size_t)(open + 1 - previous_end));
    for (const char *at = open + 1; at < token.end; at++) {
        char *out = file->text + (at - file->original);
        if (*at == '"' || *at == '\n' || *at == '\r') {
            *out = ' ';
        } else if (*at == '\\' && at + 1 < token.end) {
            at++;
            out[0] = *at == '\\' ? '\\' : ' ';
            out[1] = *at == 'n' ? '\n' : *at == '"' || *at == '\'' ? *at : ' ';
        }
    }
}

// Past `static const char *name =`, if that is at `token`.
static Token skip_string_declaration(Token token) {
    bool is_text = false;
    for (Token at = token;
         at.kind == TOKEN_IDENTIFIER || (at.kind == TOKEN_PUNCTUATOR && strchr("*[]:=", *at.begin));
         at = lex_next(at)) {
        is_text |= token_is(at, "char") || token_is(at, "string") || token_is(at, "auto");
        if (token_is(at, "constant") || token_is(at, "__constant"))
            break;
        if (token_is(at, "="))
            return is_text ? lex_next(at) : token;
    }
    return token;
}

// The `)` that ends `NAME(...)`, if it holds the definition of something. Else TOKEN_END.
static Token end_of_macro_use(Token name) {
    Token token = lex_next(name);
    if (name.kind != TOKEN_IDENTIFIER || !token_is(token, "("))
        return (Token){0};
    bool has_definition = false;
    const Token first = lex_next(token);
    for (int depth = 0; token.kind != TOKEN_END; token = lex_next(token)) {
        has_definition |= depth == 1 && (token_is(token, "{") || token_is(token, ";"));
        // A macro that makes a kernel from a name and a body has several arguments.
        if (depth == 1 && token_is(token, ",") && !has_definition)
            break;
        depth += token_nesting(token);
        if (depth == 0)
            return has_definition && !token_is(first, "{") ? token : (Token){0};
    }
    return (Token){0};
}

// Whether the directive at `hash` leaves open what a macro that is used after it does.
static bool may_define_code(Token hash) {
    const Token name = lex_next(hash);
    if (!token_is(name, "define"))
        return token_is(name, "include") && *lex_next(name).begin == '"';
    bool stringifies = false, has_code = false;
    for (Token token = name; token_continues_line(token); token = lex_next(token)) {
        stringifies |= token_is(token, "#");
        has_code |= token_is(token, "__VA_ARGS__") || token_is(token, "void") || token_is(token, "{");
    }
    return has_code && !stringifies;
}

const char *unwrap_kernel_text(Arena *arena, const Source *source) {
    Unwrapping file = {.original = source->text};
    bool knows_macros = true;
    const char *previous_end = NULL; // Of a literal that the next one continues.
    for (Token token = lex_first(source->text, LANGUAGE_CXX); token.kind != TOKEN_END;
         token = lex_next(token)) {
        if (token_starts_directive(token)) {
            knows_macros &= !may_define_code(token);
            token = lex_last_on_line(token);
            previous_end = NULL;
            continue;
        }
        const Token start = token;
        token = skip_string_declaration(token);
        const Token close = knows_macros ? end_of_macro_use(token) : (Token){0};
        const bool is_separator = file.text && (token_is(token, ",") || token_is(token, ";"));
        if (token.kind != TOKEN_RAW_STRING && token.kind != TOKEN_STRING && close.kind == TOKEN_END &&
            !is_separator)
            return NULL;

        if (!file.text)
            file.text = arena_strndup(arena, source->text, source->length);
        blank(&file, start.begin, token.begin);
        if (token.kind == TOKEN_RAW_STRING) {
            unwrap_raw_string(&file, token);
        } else if (token.kind == TOKEN_STRING) {
            unwrap_literal(&file, previous_end ? previous_end : token.begin, token);
        } else if (is_separator) {
            blank(&file, token.begin, token.end);
        } else {
            blank(&file, token.begin, lex_next(token).end);
            blank(&file, close.begin, close.end);
            token = close;
        }
        previous_end = token.kind == TOKEN_STRING ? token.end : NULL;
    }
    return file.text;
}
