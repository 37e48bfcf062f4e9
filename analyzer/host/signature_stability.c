#include "analyzer/host/signature_stability.h"

#include "analyzer/frontend/lexer.h"

static const char builtin_type[] =
    "^((u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|(un)?signed|sampler_t|image\\w+_t)$";
static const char qualifier[] =
    "^(__)?(const|volatile|restrict|struct|private|global|local|constant|read_only|write_only|read_write)$";

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool seems_to_hold_kernel(const char *text) {
    return g_regex_match_simple("kernel\\s+(void|__attribute)", text, G_REGEX_RAW, 0);
}

// A call starts a statement, and a declaration follows `void` or an attribute.
static bool is_declaration(const char *text, const char *name, size_t length) {
    static const char blanks[] = " \t\r\n\f\v";
    static const char result[] = "void";
    const char *after = name + length, *before = name;
    while (before > text && strchr(blanks, before[-1]))
        before--;
    if (after[strspn(after, blanks)] != '(')
        return false;
    if (before - text >= 2 && g_str_has_prefix(before - 2, "))"))
        return true;
    if (before == name || (size_t)(before - text) < strlen(result))
        return false;
    const char *word = before - strlen(result);
    return g_str_has_prefix(word, result) && (word == text || !lex_is_word_char(word[-1]));
}

unsigned count_declarations(const Source *source, const char *name) {
    const size_t length = strlen(name);
    unsigned count = 0;
    for (const char *at = source->text; length > 0 && (at = strstr(at, name)); at += length)
        count += is_declaration(source->text, at, length);
    return count;
}

// The text from one parameter's name up to the next.
typedef struct {
    unsigned separators, builtin_types, other_words;
    bool is_pointer, is_irregular;
} Declaration;

static Declaration read_declaration(Loc previous, Loc name) {
    if (!name.source || name.source != previous.source || name.begin < previous.end)
        return (Declaration){.is_irregular = true};
    Declaration declaration = {0};
    g_autoptr(GString) word = g_string_new(NULL);
    for (Token token = lex_first(name.source->text + previous.end, LANGUAGE_OPENCL);
         token.begin < name.source->text + name.begin; token = lex_next(token)) {
        if (token_is(token, ",") || token_is(token, "("))
            declaration.separators++;
        else if (declaration.separators == 0 || (token.kind != TOKEN_IDENTIFIER && !token_is(token, "*")))
            declaration.is_irregular = true;
        else if (token_is(token, "*"))
            declaration.is_pointer = true;
        else if (matches(builtin_type, token_spelling(token, word)))
            declaration.builtin_types++;
        else if (!matches(qualifier, word->str))
            declaration.other_words++;
    }
    return declaration;
}

// Whether it is one parameter, with no room for a macro that adds more.
static bool is_one_parameter(Declaration declaration) {
    const bool has_only_a_type = declaration.other_words == (declaration.builtin_types > 0 ? 0 : 1);
    return !declaration.is_irregular && declaration.separators == 1 &&
           (declaration.is_pointer || has_only_a_type);
}

// Whether the list of parameters ends just after `last`, with no room for a macro or a condition.
static bool ends_list(Loc last, bool is_empty) {
    Token token = lex_first(last.source->text + last.end, LANGUAGE_OPENCL);
    if (is_empty) {
        if (!token_is(token, "("))
            return false;
        token = lex_next(token);
        return token_is(token_is(token, "void") ? lex_next(token) : token, ")");
    }
    while (token_is(token, "[") && *lex_skip_word(token.end) == ']')
        token = lex_first(lex_skip_word(token.end) + 1, LANGUAGE_OPENCL);
    return token_is(token, ")");
}

SignatureStability signature_stability(Arena *arena, const Function *kernel, bool is_fixed) {
    bool *is_stable = ARENA_ARRAY(arena, bool, kernel->param_count + 1);
    bool *is_stable_element = ARENA_ARRAY(arena, bool, kernel->param_count + 1);
    SignatureStability stability = {is_stable, is_stable_element, is_fixed};
    memset(is_stable, is_fixed, kernel->param_count);
    memset(is_stable_element, is_fixed, kernel->param_count);
    if (is_fixed || !kernel->loc.source || count_declarations(kernel->loc.source, kernel->name) > 1)
        return stability;

    Loc previous = kernel->loc;
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        const Declaration declaration = read_declaration(previous, param->loc);
        if (!is_one_parameter(declaration))
            return stability;
        is_stable[i] =
            declaration.is_pointer ? param->type->kind == TYPE_POINTER : declaration.other_words == 0;
        is_stable_element[i] = is_stable[i] && declaration.other_words == 0;
        previous = param->loc;
    }
    stability.has_stable_count = ends_list(previous, kernel->param_count == 0);
    return stability;
}
