// A taint analysis of the preprocessor's input. The unknown macros are the sources, and the taint spreads
// through definitions, and to all that a tainted condition encloses, until nothing changes. No condition is
// evaluated.
#include "analyzer/host/macro_dependence.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/ir/diagnostic.h"
#include "analyzer/ir/summary.h"

typedef struct {
    Arena *arena;
    const Unit *unit;
    const char *const *unknowns;
    GString *spelling;                           // Of the token in hand.
    GHashTable *dependent_macros, *known_macros; // Of names.
    GHashTable *dependent_functions;
    bool is_all_dependent;

    unsigned depth, dependent_depth; // Of conditions: the present one, and the outermost dependent one or 0.
    unsigned braces;
    bool is_in_body, follows_parenthesis;
} DependenceScan;

static bool is_macro_name(const char *unknown) {
    return g_ascii_isalnum(*unknown) || *unknown == '_';
}

static bool may_be_defined(const DependenceScan *scan, const char *name) {
    static const char *const devices_prefixes[] = {"cl_", "CL_", "FP_FAST_", "__"};
    for (size_t i = 0; i < G_N_ELEMENTS(devices_prefixes); i++)
        if (g_str_has_prefix(name, devices_prefixes[i]))
            return g_strv_contains(scan->unknowns, UNKNOWN_DEVICE);
    return g_strv_contains(scan->unknowns, UNKNOWN_ANYTHING) && !g_str_equal(name, "defined") &&
           !g_hash_table_contains(scan->known_macros, name);
}

static bool has_hole(const DependenceScan *scan, Token token) {
    return memchr(token.begin, UNKNOWN_TEXT[0], token.end - token.begin) &&
           g_hash_table_contains(scan->dependent_macros, UNKNOWN_TEXT);
}

// In a condition, a name also depends on whether anything defines it.
static bool is_dependent_token(const DependenceScan *scan, Token token, bool is_condition) {
    if (!is_condition && g_hash_table_size(scan->dependent_macros) == 0)
        return false;
    if (has_hole(scan, token))
        return true;
    if (token.kind != TOKEN_IDENTIFIER)
        return false;
    const char *name = token_spelling(token, scan->spelling);
    return g_hash_table_contains(scan->dependent_macros, name) ||
           (is_condition && may_be_defined(scan, name));
}

static bool is_dependent_line(const DependenceScan *scan, Token token, bool is_condition) {
    for (; token_continues_line(token); token = lex_next(token))
        if (is_dependent_token(scan, token, is_condition))
            return true;
    return false;
}

// Outside a function it may be a type or a constant, on which anything can depend.
static void mark_code_at(DependenceScan *scan, Loc loc) {
    const Function *function = unit_function_at(scan->unit, loc);
    if (function)
        g_hash_table_add(scan->dependent_functions, (Function *)function);
    else if (!scan->is_in_body)
        scan->is_all_dependent = true;
}

static void scan_code(DependenceScan *scan, const Source *source, Token token) {
    const char first = *token.begin;
    if (token.kind == TOKEN_PUNCTUATOR && !strchr("{}()", first))
        return;
    if (scan->dependent_depth > 0 || is_dependent_token(scan, token, false))
        mark_code_at(scan, (Loc){source, (uint32_t)(token.begin - source->text),
                                 (uint32_t)(token.end - source->text)});
    if (first == '{' && scan->braces++ == 0)
        scan->is_in_body = scan->follows_parenthesis;
    else if (first == '}' && scan->braces > 0 && --scan->braces == 0)
        scan->is_in_body = false;
    scan->follows_parenthesis = first == ')';
}

// Whether the directive of this name is `#ifndef X` or `#if !defined X`, and the next line an empty `#define
// X`.
static bool is_include_guard(const DependenceScan *scan, Token name) {
    Token macro = lex_next(name);
    if (token_is(name, "if") && token_is(macro, "!") && token_is(lex_next(macro), "defined"))
        macro = lex_next(lex_next(macro));
    else if (!token_is(name, "ifndef"))
        return false;
    if (token_is(macro, "("))
        macro = lex_next(macro);

    const Token hash = lex_first_with_comments(macro.end + strcspn(macro.end, "\r\n"), LANGUAGE_OPENCL);
    const Token keyword = lex_next(hash), defined = lex_next(keyword);
    return token_is(hash, "#") && token_is(keyword, "define") &&
           token_is(defined, token_spelling(macro, scan->spelling)) &&
           !token_continues_line(lex_next(defined));
}

static void scan_directive(DependenceScan *scan, Token name) {
    const Token operand = lex_next(name);
    const bool opens = lex_starts_with(name.begin, "if");
    scan->depth += opens;
    if (opens || lex_starts_with(name.begin, "elif")) {
        if (scan->dependent_depth == 0 && is_dependent_line(scan, operand, !is_include_guard(scan, name)))
            scan->dependent_depth = scan->depth;
    } else if (token_is(name, "endif") && scan->depth > 0) {
        if (scan->dependent_depth == scan->depth--)
            scan->dependent_depth = 0;
    } else if ((token_is(name, "define") || token_is(name, "undef")) && token_continues_line(operand)) {
        scan->is_all_dependent |= has_hole(scan, operand);
        const bool is_dependent = scan->dependent_depth > 0 || is_dependent_line(scan, operand, false);
        g_hash_table_add(is_dependent ? scan->dependent_macros : scan->known_macros,
                         arena_strdup(scan->arena, token_spelling(operand, scan->spelling)));
    } else if (token_is(name, "include")) {
        scan->is_all_dependent |= scan->dependent_depth > 0 || is_dependent_line(scan, operand, false);
    }
}

static void scan_source(DependenceScan *scan, const Source *source) {
    scan->depth = scan->dependent_depth = scan->braces = 0;
    scan->is_in_body = false;
    for (Token token = lex_first(source->text, LANGUAGE_OPENCL);
         token.kind != TOKEN_END && !scan->is_all_dependent; token = lex_next(token)) {
        const Token name = token_starts_directive(token) ? lex_next(token) : (Token){.kind = TOKEN_END};
        if (token_continues_line(name) && !has_hole(scan, name)) {
            scan_directive(scan, name);
            token = lex_last_on_line(name);
        } else {
            scan_code(scan, source, token);
        }
    }
}

// A macro may use one that is defined after it, or in another file.
static void scan_unit(DependenceScan *scan) {
    unsigned known = 0;
    do {
        known = g_hash_table_size(scan->dependent_macros);
        for (unsigned i = 0; i < scan->unit->headers->len; i++)
            scan_source(scan, scan->unit->headers->pdata[i]);
        scan_source(scan, scan->unit->source);
    } while (g_hash_table_size(scan->dependent_macros) > known && !scan->is_all_dependent);
}

static void read_options(DependenceScan *scan, const char *const *flags) {
    for (; flags && *flags; flags++)
        if (g_str_has_prefix(*flags, "-D") || g_str_has_prefix(*flags, "-U"))
            g_hash_table_add(scan->known_macros,
                             arena_strndup(scan->arena, *flags + 2, strcspn(*flags + 2, "=(")));
    for (const char *const *name = scan->unknowns; *name; name++)
        if ((is_macro_name(*name) || g_str_equal(*name, UNKNOWN_TEXT)) &&
            !g_hash_table_contains(scan->known_macros, *name))
            g_hash_table_add(scan->dependent_macros, (char *)*name);
}

static bool reaches_dependent_function(const DependenceScan *scan, const Function *function) {
    if (g_hash_table_size(scan->dependent_functions) == 0)
        return false;
    g_autoptr(GPtrArray) reached = functions_reached(function);
    for (unsigned i = 0; i < reached->len; i++)
        if (g_hash_table_contains(scan->dependent_functions, reached->pdata[i]))
            return true;
    return false;
}

static GPtrArray *independent_functions(const DependenceScan *scan, const GPtrArray *functions) {
    GPtrArray *independent = arena_ptr_array(scan->arena);
    for (unsigned i = 0; i < functions->len && !scan->is_all_dependent; i++)
        if (!reaches_dependent_function(scan, functions->pdata[i]))
            g_ptr_array_add(independent, functions->pdata[i]);
    return independent;
}

static bool may_be_mended(const DependenceScan *scan, const Diagnostic *diagnostic) {
    if (!g_strv_contains(scan->unknowns, UNKNOWN_PRELUDE) ||
        g_strv_contains(scan->unknowns, UNKNOWN_ANYTHING))
        return diagnostic->kind == DIAGNOSTIC_ERROR;
    // A variable that is not declared is a slip, and so is a function with nearly a built-in's name.
    return diagnostic->kind == DIAGNOSTIC_UNKNOWN_BUILTIN
               ? !diagnostic->meant
               : strstr(diagnostic->message, "' is not defined") != NULL;
}

// A macro or a header that is not known may mend an error, and what the compiler said beside it.
static void mark_errors(DependenceScan *scan) {
    for (unsigned i = 0; i < scan->unit->diagnostics->len; i++) {
        const Diagnostic *diagnostic = scan->unit->diagnostics->pdata[i];
        if (may_be_mended(scan, diagnostic))
            mark_code_at(scan, diagnostic->loc);
    }
    // Errors that only follow from a missing macro have no diagnostic of their own.
    const bool has_dependent_error = g_hash_table_size(scan->dependent_functions) > 0;
    for (unsigned i = 0; has_dependent_error && i < scan->unit->functions->len; i++)
        if (((const Function *)scan->unit->functions->pdata[i])->has_errors)
            g_hash_table_add(scan->dependent_functions, scan->unit->functions->pdata[i]);
}

static GPtrArray *independent_diagnostics(const DependenceScan *scan) {
    GPtrArray *independent = arena_ptr_array(scan->arena);
    for (unsigned i = 0; i < scan->unit->diagnostics->len && !scan->is_all_dependent; i++) {
        Diagnostic *diagnostic = scan->unit->diagnostics->pdata[i];
        const Function *function = unit_function_at(scan->unit, diagnostic->loc);
        // With no function, an #error or the body of a macro or of an unused helper is at fault.
        if (function ? !g_hash_table_contains(scan->dependent_functions, function)
                     : diagnostic->kind != DIAGNOSTIC_ERROR)
            g_ptr_array_add(independent, diagnostic);
    }
    return independent;
}

bool unknowns_are_macros(const char *const *unknowns) {
    while (*unknowns && is_macro_name(*unknowns))
        unknowns++;
    return !*unknowns;
}

const Unit *unit_without_dependent_parts(Arena *arena, const Unit *unit, const char *const *users_flags,
                                         const char *const *unknowns) {
    if (!unknowns || !*unknowns)
        return unit;
    g_autoptr(GString) spelling = g_string_new(NULL);
    DependenceScan scan = {
        .arena = arena,
        .unit = unit,
        .unknowns = unknowns,
        .spelling = spelling,
        .dependent_macros = arena_hash_table(arena, g_str_hash, g_str_equal),
        .known_macros = arena_hash_table(arena, g_str_hash, g_str_equal),
        .dependent_functions = arena_hash_table(arena, NULL, NULL),
    };
    read_options(&scan, users_flags);
    if (!unknowns_are_macros(unknowns))
        mark_errors(&scan);
    scan_unit(&scan);

    Unit *independent = arena_copy(arena, unit, 1, sizeof *unit);
    independent->functions = independent_functions(&scan, unit->functions);
    independent->kernels = independent_functions(&scan, unit->kernels);
    independent->diagnostics = independent_diagnostics(&scan);
    return independent;
}
