#include "analyzer/host/macro_dependence.h"

#include "analyzer/ir/diagnostic.h"
#include "analyzer/ir/walk.h"

#include <string.h>

// A comment, a directive, a word or a bracket.
static const char token_pattern[] = "//[^\\n]*|/\\*.*?\\*/|^[ \\t]*#[ \\t]*(?<directive>\\w+)"
                                    "(?<rest>(?:[^\\n\\\\/]++|\\\\\\r?.|/(?![/*]))*+)|\\w+|[{}()$]";
static const char guard_pattern[] = "\\A\\s*#\\s*(?:ifndef|if\\s*!\\s*defined)[\\s(]*(\\w+)[^\\n]*\\s*"
                                    "#\\s*define\\s+\\1[ \\t]*(?:\\r?\\n|/[/*])";

typedef struct {
    Arena *arena;
    const Unit *unit;
    const char *const *unknowns;
    const GRegex *token;
    GHashTable *open_macros, *settled_macros; // Of names.
    GHashTable *open_functions;
    bool is_all_open;

    unsigned depth, open_depth; // Of conditions: the present one, and the outermost open one or 0.
    unsigned braces;
    bool is_in_body, follows_parenthesis;
} Scan;

static bool is_word(const char *text) {
    return g_ascii_isalnum(*text) || *text == '_';
}

static bool may_be_defined(const Scan *scan, const char *name) {
    static const char *const devices_prefixes[] = {"cl_", "CL_", "FP_FAST_", "__"};
    for (size_t i = 0; i < G_N_ELEMENTS(devices_prefixes); i++)
        if (g_str_has_prefix(name, devices_prefixes[i]))
            return g_strv_contains(scan->unknowns, UNKNOWN_DEVICE);
    return g_strv_contains(scan->unknowns, UNKNOWN_ANYTHING) && !g_str_equal(name, "defined") &&
           !g_hash_table_contains(scan->settled_macros, name);
}

static GStrv words_in(const char *text) {
    return g_regex_split_simple("(?:\\W|\\b\\d\\w*)+", text, G_REGEX_RAW, 0);
}

static bool has_open_word(const Scan *scan, const char *text, bool is_condition) {
    if (g_hash_table_contains(scan->open_macros, UNKNOWN_TEXT) && strstr(text, UNKNOWN_TEXT))
        return true;
    g_auto(GStrv) words = words_in(text);
    for (char **word = words; *word; word++)
        if (**word && (g_hash_table_contains(scan->open_macros, *word) ||
                       (is_condition && may_be_defined(scan, *word))))
            return true;
    return false;
}

// Outside a function it may be a type or a constant, on which anything can depend.
static void open_code_at(Scan *scan, Loc loc) {
    const Function *function = unit_function_at(scan->unit, loc);
    if (function)
        g_hash_table_add(scan->open_functions, (Function *)function);
    else if (!scan->is_in_body)
        scan->is_all_open = true;
}

static void scan_code(Scan *scan, const char *token, Loc loc) {
    if (scan->open_depth > 0 || g_hash_table_contains(scan->open_macros, token))
        open_code_at(scan, loc);
    if (*token == '{' && scan->braces++ == 0)
        scan->is_in_body = scan->follows_parenthesis;
    else if (*token == '}' && scan->braces > 0 && --scan->braces == 0)
        scan->is_in_body = false;
    scan->follows_parenthesis = *token == ')';
}

static void scan_definition(Scan *scan, const char *text) {
    text += strspn(text, " \t");
    char *name = arena_strndup(scan->arena, text, strcspn(text, " \t\r("));
    scan->is_all_open |= strstr(name, UNKNOWN_TEXT) != NULL;
    const bool is_open = scan->open_depth > 0 || has_open_word(scan, text, false);
    g_hash_table_add(is_open ? scan->open_macros : scan->settled_macros, name);
}

// Whether `line` opens a guard against being included twice.
static bool is_guard(const char *line) {
    enum { LONGEST_GUARD = 512 };
    g_autofree char *start = g_strndup(line, LONGEST_GUARD);
    return g_regex_match_simple(guard_pattern, start, G_REGEX_RAW, 0);
}

static void scan_directive(Scan *scan, const char *name, const char *rest, Loc loc) {
    const bool opens = g_str_has_prefix(name, "if");
    scan->depth += opens;
    if (opens || g_str_has_prefix(name, "elif")) {
        if (scan->open_depth == 0 && has_open_word(scan, rest, !is_guard(loc.source->text + loc.begin)))
            scan->open_depth = scan->depth;
    } else if (g_str_equal(name, "endif") && scan->depth > 0) {
        if (scan->open_depth == scan->depth--)
            scan->open_depth = 0;
    } else if (g_str_equal(name, "define") || g_str_equal(name, "undef")) {
        scan_definition(scan, rest);
    } else if (g_str_equal(name, "include") && (scan->open_depth > 0 || has_open_word(scan, rest, false))) {
        scan->is_all_open = true;
    }
}

static void scan_token(Scan *scan, const GMatchInfo *match, Loc loc) {
    const char *start = loc.source->text + loc.begin;
    if (is_word(start) || strchr("{}()$", *start)) {
        g_autofree char *code = g_match_info_fetch(match, 0);
        scan_code(scan, code, loc);
    } else if (*start != '/') {
        g_autofree char *directive = g_match_info_fetch_named(match, "directive");
        g_autofree char *rest = g_match_info_fetch_named(match, "rest");
        scan_directive(scan, directive, rest, loc);
    }
}

static void scan_source(Scan *scan, const Source *source) {
    scan->depth = scan->open_depth = scan->braces = 0;
    scan->is_in_body = false;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(scan->token, source->text, source->length, 0, 0, &match, NULL);
         g_match_info_matches(match) && !scan->is_all_open; g_match_info_next(match, NULL)) {
        int begin = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        const Loc loc = {source, (uint32_t)begin, (uint32_t)end};
        scan_token(scan, match, loc);
    }
}

// A macro may use one that is defined after it, or in another file.
static void scan_unit(Scan *scan) {
    unsigned known = 0;
    do {
        known = g_hash_table_size(scan->open_macros);
        for (unsigned i = 0; i < scan->unit->headers->len; i++)
            scan_source(scan, scan->unit->headers->pdata[i]);
        scan_source(scan, scan->unit->source);
    } while (g_hash_table_size(scan->open_macros) > known && !scan->is_all_open);
}

static bool has_condition(const Source *source) {
    return g_regex_match_simple("#\\s*if", source->text, G_REGEX_RAW, 0);
}

// Most files have no conditions, and are spared the scan.
static bool may_be_open(const Scan *scan) {
    for (unsigned i = 0; i < scan->unit->headers->len; i++)
        if (has_condition(scan->unit->headers->pdata[i]))
            return true;
    return g_hash_table_size(scan->open_macros) > 0 || has_condition(scan->unit->source);
}

static void read_options(Scan *scan, const char *const *flags) {
    for (; flags && *flags; flags++)
        if (g_str_has_prefix(*flags, "-D") || g_str_has_prefix(*flags, "-U"))
            g_hash_table_add(scan->settled_macros,
                             arena_strndup(scan->arena, *flags + 2, strcspn(*flags + 2, "=(")));
    for (const char *const *name = scan->unknowns; *name; name++)
        if ((is_word(*name) || g_str_equal(*name, UNKNOWN_TEXT)) &&
            !g_hash_table_contains(scan->settled_macros, *name))
            g_hash_table_add(scan->open_macros, (char *)*name);
}

typedef struct {
    const Scan *scan;
    GHashTable *seen; // Of Function.
    bool is_open;
} Reach;

static void reach_function(Reach *reach, const Function *function);

static bool reach_callee(const Expr *expr, void *data) {
    if (expr->kind == EXPR_CALL && expr->call.function)
        reach_function(data, expr->call.function);
    return true;
}

static void reach_function(Reach *reach, const Function *function) {
    reach->is_open |= g_hash_table_contains(reach->scan->open_functions, function);
    if (!reach->is_open && g_hash_table_add(reach->seen, (Function *)function))
        walk_stmt(function->body, &(Visitor){.expr = reach_callee, .data = reach});
}

static bool reaches_open_function(const Scan *scan, const Function *function) {
    if (g_hash_table_size(scan->open_functions) == 0)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Reach reach = {.scan = scan, .seen = seen};
    reach_function(&reach, function);
    return reach.is_open;
}

static GPtrArray *settled_functions(const Scan *scan, const GPtrArray *functions) {
    GPtrArray *settled = arena_ptr_array(scan->arena);
    for (unsigned i = 0; i < functions->len && !scan->is_all_open; i++)
        if (!reaches_open_function(scan, functions->pdata[i]))
            g_ptr_array_add(settled, functions->pdata[i]);
    return settled;
}

// A macro or a header that is not known may mend an error, and what the compiler said beside it.
static void open_errors(Scan *scan) {
    for (unsigned i = 0; i < scan->unit->diagnostics->len; i++) {
        const Diagnostic *diagnostic = scan->unit->diagnostics->pdata[i];
        if (diagnostic->kind == DIAGNOSTIC_ERROR)
            open_code_at(scan, diagnostic->loc);
    }
    // Errors that only follow from a missing macro have no diagnostic of their own.
    const bool has_open_error = g_hash_table_size(scan->open_functions) > 0;
    for (unsigned i = 0; has_open_error && i < scan->unit->functions->len; i++)
        if (((const Function *)scan->unit->functions->pdata[i])->has_errors)
            g_hash_table_add(scan->open_functions, scan->unit->functions->pdata[i]);
}

static GPtrArray *settled_diagnostics(const Scan *scan) {
    GPtrArray *settled = arena_ptr_array(scan->arena);
    for (unsigned i = 0; i < scan->unit->diagnostics->len && !scan->is_all_open; i++) {
        Diagnostic *diagnostic = scan->unit->diagnostics->pdata[i];
        const Function *function = unit_function_at(scan->unit, diagnostic->loc);
        // With no function, an #error or the body of a macro or of an unused helper is at fault.
        if (function ? !g_hash_table_contains(scan->open_functions, function)
                     : diagnostic->kind != DIAGNOSTIC_ERROR)
            g_ptr_array_add(settled, diagnostic);
    }
    return settled;
}

bool unknowns_are_macros(const char *const *unknowns) {
    while (*unknowns && is_word(*unknowns))
        unknowns++;
    return !*unknowns;
}

const Unit *unit_without_dependent_parts(Arena *arena, const Unit *unit, const char *const *users_flags,
                                         const char *const *unknowns) {
    if (!unknowns || !*unknowns)
        return unit;
    g_autoptr(GRegex) token = g_regex_new(
        token_pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL);
    Scan scan = {
        .arena = arena,
        .unit = unit,
        .unknowns = unknowns,
        .token = token,
        .open_macros = arena_hash_table(arena, g_str_hash, g_str_equal),
        .settled_macros = arena_hash_table(arena, g_str_hash, g_str_equal),
        .open_functions = arena_hash_table(arena, NULL, NULL),
    };
    read_options(&scan, users_flags);
    if (!unknowns_are_macros(unknowns))
        open_errors(&scan);
    if (may_be_open(&scan))
        scan_unit(&scan);

    Unit *settled = arena_copy(arena, unit, 1, sizeof *unit);
    settled->functions = settled_functions(&scan, unit->functions);
    settled->kernels = settled_functions(&scan, unit->kernels);
    settled->diagnostics = settled_diagnostics(&scan);
    return settled;
}
