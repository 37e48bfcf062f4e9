#include "analyzer/frontend/parse/outline.h"

static bool starts_with_any(const char *at, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (lex_starts_with(at, *prefixes))
            return true;
    return false;
}

// `clFinish`, a loader's `app_clFinish`, or a command of the C++ bindings.
static bool names_api_function(Token word) {
    static const char *const verbs[] = {"Create", "Set", "Enqueue", "Build",  "Compile", "Link", "Release",
                                        "Retain", "Get", "Wait",    "Finish", "Flush",   "SVM",  NULL};
    static const char *const methods[] = {"setArg", "set_arg", "enqueueND", "enqueue_nd", NULL};
    for (const char *at = word.begin; (at = memchr(at, 'c', word.end - at)); at++)
        if (at[1] == 'l' && (at == word.begin || at[-1] == '_') && starts_with_any(at + 2, verbs))
            return true;
    return (*word.begin == 's' || *word.begin == 'e') && starts_with_any(word.begin, methods);
}

bool outline_may_call_api(const char *text) {
    for (const char *at = text; (at = strstr(at, "cl")); at++)
        if (g_ascii_isupper(at[2]) || at[2] == ':')
            return true;
    return strstr(text, "compute::") != NULL;
}

static void count_token(OutlineItem *code, Token before, Token token) {
    static const char *const prefixes[] = {"cl_", "CL_", NULL};
    static const char *const namespaces[] = {"cl::", "ocl::", "compute::", NULL};
    code->tokens++;
    if (token.kind != TOKEN_IDENTIFIER)
        return;
    const bool is_function = names_api_function(token);
    const bool is_binding = *token.end == ':' && starts_with_any(token.begin, namespaces);
    const bool is_declared = before.kind == TOKEN_IDENTIFIER && !before.starts_line &&
                             !token_is(before, "return") && !token_is(before, "else");
    code->api_calls += is_binding || (is_function && !is_declared);
    // A declaration may also have a `*` or a line end before its name.
    code->api_statements +=
        is_function && !is_declared && token_is(lex_next(token), "(") &&
        (before.kind == TOKEN_PUNCTUATOR
             ? !token_is(before, "*")
             : before.kind == TOKEN_IDENTIFIER && (token_is(before, "return") || token_is(before, "else")));
    code->api_names +=
        is_binding || is_function ||
        (token.end - token.begin > 2 && token.begin[2] == '_' && starts_with_any(token.begin, prefixes));
}

// OUTLINE_CODE for a directive that is of no interest.
static OutlineItem read_directive(Arena *arena, Token hash) {
    static const struct {
        const char *start;
        OutlineKind kind;
    } kinds[] = {
        {"if", OUTLINE_IF},           {"el", OUTLINE_ELSE},     {"endif", OUTLINE_ENDIF},
        {"define", OUTLINE_DEFINE},   {"undef", OUTLINE_UNDEF}, {"error", OUTLINE_ERROR},
        {"include", OUTLINE_INCLUDE},
    };
    OutlineItem item = {.directive = lex_next(hash)};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && token_continues_line(item.directive); i++)
        if (lex_starts_with(item.directive.begin, kinds[i].start))
            item.kind = kinds[i].kind;
    const Token operand = lex_next(item.directive);
    if (item.kind == OUTLINE_DEFINE || item.kind == OUTLINE_UNDEF)
        item.name = arena_strndup(arena, operand.begin, operand.end - operand.begin);
    if (item.kind != OUTLINE_INCLUDE)
        return item;
    item.is_quoted = *operand.begin == '"';
    const size_t length = item.is_quoted || *operand.begin == '<'
                              ? strcspn(operand.begin + 1, item.is_quoted ? "\"\r\n" : ">\r\n")
                              : 0;
    item.name = arena_strndup(arena, operand.begin + (length > 0), length);
    return length > 0 ? item : (OutlineItem){0};
}

Outline *outline_read(Arena *arena, const Source *source) {
    Outline *outline = ARENA_NEW(arena, Outline);
    *outline = (Outline){source, arena_array(arena, sizeof(OutlineItem))};
    OutlineItem code = {0};
    Token before = {0};
    for (Token token = lex_first(source->text, LANGUAGE_CXX);; before = token, token = lex_next(token)) {
        if (token.kind != TOKEN_END && !token_starts_directive(token)) {
            count_token(&code, before, token);
            continue;
        }
        if (code.tokens > 0)
            g_array_append_val(outline->items, code);
        if (token.kind == TOKEN_END)
            return outline;
        code = (OutlineItem){0};
        const OutlineItem directive = read_directive(arena, token);
        if (directive.kind != OUTLINE_CODE)
            g_array_append_val(outline->items, directive);
        token = lex_last_on_line(token);
        token.kind = TOKEN_PUNCTUATOR; // It declares nothing on the next line.
    }
}
