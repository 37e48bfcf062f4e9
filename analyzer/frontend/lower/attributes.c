// OpenCL's attributes on functions, which libclang shows only in the printed declaration.
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/lower/internal.h"

// The last token of `text` that is `name` or `other_name`, or its end.
static Token find_token(const char *text, const char *name, const char *other_name) {
    Token token = lex_first(text, LANGUAGE_OPENCL), found = {0};
    for (; token.kind != TOKEN_END; token = lex_next(token))
        if (token_is(token, name) || (other_name && token_is(token, other_name)))
            found = token;
    return found.begin ? found : token;
}

// Attributes that a definition inherits from its prototype are not printed with it, so this gives both.
static char *print_attributes(const Lowerer *lowerer, CXCursor declaration) {
    if (lowerer->unit->language != LANGUAGE_OPENCL || !clang_Cursor_hasAttrs(declaration))
        return g_strdup("");
    const CXCursor first = clang_getCanonicalCursor(declaration);
    g_autofree char *own = cursor_print(declaration, false);
    g_autofree char *inherited =
        clang_equalCursors(first, declaration) ? g_strdup("") : cursor_print(first, false);
    return g_strconcat(inherited, "\n", own, NULL);
}

bool defines_kernel(const Lowerer *lowerer, CXCursor declaration) {
    if (!clang_isCursorDefinition(declaration))
        return false;
    g_autofree char *text = print_attributes(lowerer, declaration);
    return find_token(text, "kernel", "__kernel").kind != TOKEN_END;
}

// Reads the `count` arguments of the attribute called `name` into `sizes`.
static void read_sizes(Lowerer *lowerer, Function *function, const char *text, const char *name,
                       uint64_t *sizes, unsigned count) {
    // `token` is the parenthesis or the comma before each argument.
    Token token = lex_next(find_token(text, name, NULL));
    for (unsigned i = 0; i < count && (token_is(token, "(") || token_is(token, ",")); i++) {
        const Token first = token = lex_next(token);
        for (int depth = 0; token.kind != TOKEN_END; token = lex_next(token)) {
            depth += token_nesting(token);
            if (depth < 0 || (depth == 0 && token_is(token, ",")))
                break;
        }
        // Up to version 20, clang prints the value. Later ones print the expression.
        if (first.kind == TOKEN_NUMBER && lex_next(first).begin == token.begin) {
            sizes[i] = g_ascii_strtoull(first.begin, NULL, 10);
        } else {
            const PendingSize pending = {
                function, &sizes[i], arena_strndup(lowerer->scratch, first.begin, token.begin - first.begin)};
            g_array_append_val(lowerer->pending_sizes, pending);
        }
    }
}

void lower_attributes(Lowerer *lowerer, CXCursor declaration, Function *function) {
    g_autofree char *text = print_attributes(lowerer, declaration);
    function->is_kernel = find_token(text, "kernel", "__kernel").kind != TOKEN_END;
    read_sizes(lowerer, function, text, "reqd_work_group_size", function->required_local_size,
               MAX_DIMENSIONS);
    read_sizes(lowerer, function, text, "intel_reqd_sub_group_size", &function->required_sub_group_size, 1);
}

void evaluate_pending_sizes(Lowerer *lowerer) {
    const unsigned count = lowerer->pending_sizes->len;
    if (!count)
        return;
    const PendingSize *pending = &g_array_index(lowerer->pending_sizes, PendingSize, 0);
    const char **expressions = ARENA_ARRAY(lowerer->scratch, const char *, count);
    uint64_t *values = ARENA_ARRAY(lowerer->scratch, uint64_t, count);
    for (unsigned i = 0; i < count; i++)
        expressions[i] = pending[i].expression;
    parse_evaluate(lowerer->parse, expressions, count, values);
    for (unsigned i = 0; i < count; i++)
        *pending[i].size = values[i];

    // A size that is known only in part requires nothing.
    for (unsigned i = 0; i < count; i++) {
        uint64_t *sizes = pending[i].function->required_local_size;
        if (!sizes[0] || !sizes[1] || !sizes[2])
            sizes[0] = sizes[1] = sizes[2] = 0;
    }
}
