#include "analyzer/host/signature_stability.h"

#include "analyzer/frontend/lexer.h"

static const char builtin_type[] =
    "^((u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|(un)?signed|sampler_t|image\\w+_t)$";
static const char qualifier[] =
    "^(__)?(const|volatile|restrict|struct|private|global|local|constant|read_only|write_only|read_write)(__)?$";

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool seems_to_hold_kernel(const char *text) {
    return g_regex_match_simple("kernel\\s+(void|__attribute)", text, G_REGEX_RAW, 0);
}

// In a file that both compile, CUDA's form of a kernel stands beside OpenCL's.
static bool follows_cuda_qualifier(const char *text, const char *at) {
    static const char global[] = "__global__";
    while (at > text && g_ascii_isspace(at[-1]))
        at--;
    return (size_t)(at - text) >= strlen(global) && g_str_has_prefix(at - strlen(global), global);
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
    return g_str_has_prefix(word, result) && (word == text || !lex_is_word_char(word[-1])) &&
           (!follows_cuda_qualifier(text, word) || matches("#\\s*define\\s+__global__\\b", text));
}

unsigned count_declarations(const Source *source, const char *name) {
    const size_t length = strlen(name);
    unsigned count = 0;
    for (const char *at = source->text; length > 0 && (at = strstr(at, name)); at += length)
        count += is_declaration(source->text, at, length);
    return count;
}

static bool is_under_condition(const char *text, const char *at) {
    g_autoptr(GRegex) directive =
        g_regex_new("^[ \\t]*#[ \\t]*(if|endif)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int depth = 0;
    for (g_regex_match_full(directive, text, at - text, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        depth += g_str_equal(word, "if") ? 1 : -1;
    }
    return depth != 0;
}

// The one word that `name` stands for, by the text's only `typedef` or `#define` of it, which is under no
// `#if`; or NULL. An option that defined it too would clash with that.
static char *fixed_meaning(const char *text, const char *name) {
    g_autofree char *word = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf(
        "\\btypedef\\s+([^;{]*?)\\s*\\b%s\\s*;|#[ \\t]*(?:define|undef)[ \\t]+%s\\b[ \\t]*(.*)", word, word);
    g_autoptr(GRegex) definition = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!definition || !g_regex_match(definition, text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &start, NULL))
        return NULL;
    g_autofree char *meaning = g_match_info_fetch(match, text[start] == '#' ? 2 : 1);
    if (!meaning || g_match_info_next(match, NULL) || is_under_condition(text, text + start))
        return NULL;
    return g_strdup(g_strstrip(meaning));
}

// The text from one parameter's name up to the next.
typedef struct {
    unsigned separators, builtin_types, other_words;
    bool is_pointer, is_irregular;
} Declaration;

static void count_word(Declaration *declaration, const Source *source, const char *word) {
    const bool is_plain = matches(builtin_type, word) || matches(qualifier, word);
    g_autofree char *meaning = is_plain ? g_strdup(word) : fixed_meaning(source->text, word);
    if (meaning && matches(builtin_type, meaning))
        declaration->builtin_types++;
    else if (!meaning || !matches(qualifier, meaning))
        declaration->other_words++;
}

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
        else
            count_word(&declaration, name.source, token_spelling(token, word));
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
