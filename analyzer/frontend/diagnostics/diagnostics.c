// Gathers every pending diagnostic of a unit, and suppresses cascades: it keeps one for each cause.
#include "analyzer/frontend/diagnostics/diagnostics.h"

#include "analyzer/frontend/diagnostics/pending.h"
#include "analyzer/ir/version.h"

// Enough to show how far a cause reaches, without burying the next finding.
enum { MAX_NOTES = 24 };
// Of one statement, which may be a table with an error in each item.
enum { MAX_FAILURES_NOTED = 16 };

typedef struct {
    DiagnosticCollector *collector;
    bool lacks_header, lacks_macro, is_desynced;
    GHashTable *primaries; // From a statement's first token to the PendingDiagnostic that best explains it.
    GHashTable *causes;    // From a cause to its Diagnostic.
    GHashTable *failed_words;         // The identifiers of rejected statements, which may have declared them.
    GHashTable *invalid_declarations; // From a name to the PendingDiagnostic about its declaration.
    GHashTable *failures;  // From a statement's first token to how often its words were taken note of.
    GPtrArray *macros;     // The names of the missing macros.
    GHashTable *macro_set; // The same.
} CascadeFilter;

static bool has_flag(const PendingDiagnostic *pending, PendingFlag flag) {
    return (pending->flags & flag) != 0;
}

// How well a diagnostic explains its statement.
typedef enum { EXPLAINS_LITTLE, EXPLAINS_NAME, EXPLAINS_NAME_AND_FIX, EXPLAINS_FOR_CERTAIN } Precedence;

// Clang holds back undeclared names while it looks for a correction, so they come after what they cause.
static Precedence precedence(const PendingDiagnostic *pending) {
    if (has_flag(pending, PENDING_IS_CERTAIN))
        return EXPLAINS_FOR_CERTAIN;
    if (!pending->name)
        return EXPLAINS_LITTLE;
    const bool has_fix =
        pending->diagnostic.kind != DIAGNOSTIC_ERROR || has_flag(pending, PENDING_IS_MISSING_MACRO);
    return has_fix ? EXPLAINS_NAME_AND_FIX : EXPLAINS_NAME;
}

static void choose_primary(CascadeFilter *filter, PendingDiagnostic *pending) {
    filter->lacks_header |= has_flag(pending, PENDING_IS_MISSING_HEADER);
    if (!pending->statement.begin || has_flag(pending, PENDING_IS_MISSING_HEADER))
        return;
    const PendingDiagnostic *primary = g_hash_table_lookup(filter->primaries, pending->statement.begin);
    if (!primary || precedence(pending) > precedence(primary))
        g_hash_table_insert(filter->primaries, (void *)pending->statement.begin, pending);
}

static bool follows_from_its_statement(const CascadeFilter *filter, const PendingDiagnostic *pending) {
    const PendingDiagnostic *primary = g_hash_table_lookup(filter->primaries, pending->statement.begin);
    if (!primary || primary == pending)
        return false;
    return pending->diagnostic.kind != primary->diagnostic.kind ||
           primary->diagnostic.kind == DIAGNOSTIC_ERROR;
}

static bool follows_from_a_declaration(const CascadeFilter *filter, const PendingDiagnostic *pending) {
    if (g_hash_table_size(filter->invalid_declarations) == 0)
        return false;
    const Unit *unit = filter->collector->unit;
    for (const ClangToken *token = pending->statement.begin; token != pending->statement.end; token++) {
        const PendingDiagnostic *declaration = g_hash_table_lookup(filter->invalid_declarations, token->text);
        if (!declaration || declaration->diagnostic.kind == pending->diagnostic.kind)
            continue;
        const Function *scope = unit_function_at(unit, declaration->diagnostic.loc);
        if (!scope || scope == unit_function_at(unit, pending->diagnostic.loc))
            return true;
    }
    return false;
}

static bool may_have_failed_declaration(const CascadeFilter *filter, const PendingDiagnostic *pending) {
    return pending->name && pending->diagnostic.kind == DIAGNOSTIC_ERROR &&
           g_hash_table_contains(filter->failed_words, pending->name) &&
           !g_hash_table_contains(filter->causes, pending->name);
}

static bool is_follow_on(const CascadeFilter *filter, const PendingDiagnostic *pending) {
    if (has_flag(pending, PENDING_IS_CERTAIN))
        return false;
    if (filter->lacks_header || filter->is_desynced)
        return true;
    if (has_flag(pending, PENDING_IS_MISSING_MACRO))
        return false;
    if (pending->name && pending->diagnostic.kind == DIAGNOSTIC_UNKNOWN_BUILTIN)
        return filter->lacks_macro && g_hash_table_contains(filter->failed_words, pending->name);
    if (has_flag(pending, PENDING_MAY_FOLLOW) && g_hash_table_size(filter->causes) > 0)
        return true;
    return filter->lacks_macro || follows_from_its_statement(filter, pending) ||
           follows_from_a_declaration(filter, pending) || may_have_failed_declaration(filter, pending);
}

static bool same_line(Loc a, Loc b) {
    return a.source == b.source && loc_line(a) == loc_line(b);
}

static void add_further_place(Diagnostic *diagnostic, Loc loc, const char *message) {
    bool is_known = same_line(diagnostic->loc, loc);
    for (unsigned i = 0; i < diagnostic->notes->len; i++)
        is_known |= same_line(g_array_index(diagnostic->notes, DiagnosticNote, i).loc, loc);
    if (!is_known && diagnostic->notes->len < MAX_NOTES)
        diagnostic_add_note(diagnostic, loc, message);
}

// The same fault in the same text is one cause, however often a macro or an #include repeats it.
static const char *place_as_cause(Arena *arena, const PendingDiagnostic *pending) {
    const Loc written = pending->macro ? *pending->macro : pending->diagnostic.loc;
    return arena_printf(arena, "%d %p %u", pending->diagnostic.kind, (const void *)written.source,
                        written.begin);
}

static bool repeats_the_last(const Unit *unit, const Diagnostic *diagnostic) {
    const Diagnostic *last =
        unit->diagnostics->len ? unit->diagnostics->pdata[unit->diagnostics->len - 1] : NULL;
    return last && same_line(last->loc, diagnostic->loc) && g_str_equal(last->message, diagnostic->message);
}

static void keep(CascadeFilter *filter, PendingDiagnostic *pending) {
    Diagnostic *diagnostic = &pending->diagnostic;
    if (repeats_the_last(filter->collector->unit, diagnostic))
        return;
    const char *place = place_as_cause(filter->collector->arena, pending);
    Diagnostic *first = g_hash_table_lookup(filter->causes, place);
    if (!first && pending->cause && !has_flag(pending, PENDING_STARTS_CAUSE))
        first = g_hash_table_lookup(filter->causes, pending->cause);

    if (first) {
        add_further_place(first, diagnostic->loc,
                          g_str_equal(first->message, diagnostic->message) ? "also here"
                                                                           : diagnostic->message);
    } else {
        first = diagnostic;
        g_ptr_array_add(filter->collector->unit->diagnostics, diagnostic);
        g_hash_table_insert(filter->causes, (void *)place, diagnostic);
        if (pending->cause)
            g_hash_table_insert(filter->causes, (void *)pending->cause, diagnostic);
    }
    if (pending->macro)
        add_further_place(first, *pending->macro, "in this macro");
}

static void keep_missing_macro(CascadeFilter *filter, PendingDiagnostic *pending) {
    if (!g_hash_table_add(filter->macro_set, (void *)pending->name))
        return;
    g_ptr_array_add(filter->macros, (void *)pending->name);
    pending->cause = CAUSE_MISSING_MACROS;
    keep(filter, pending);
}

static void describe_missing_macros(const CascadeFilter *filter) {
    Diagnostic *diagnostic = g_hash_table_lookup(filter->causes, CAUSE_MISSING_MACROS);
    if (!diagnostic || filter->macros->len == 0)
        return;
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GString) flags = g_string_new("");
    for (unsigned i = 0; i < filter->macros->len; i++) {
        const char *name = filter->macros->pdata[i];
        const char *separator = i + 1 < filter->macros->len ? ", " : " and ";
        g_string_append_printf(names, "%s'%s'", i ? separator : "", name);
        g_string_append_printf(flags, " -D%s=...", name);
    }
    const bool is_one = filter->macros->len == 1;
    diagnostic->message =
        arena_printf(filter->collector->arena, "%s %s not defined; if the host defines %s, pass%s",
                     names->str, is_one ? "is" : "are", is_one ? "it" : "them", flags->str);
    diagnostic->help = "give the host's build options on the command line or as `flags` in .clcheck.yaml, or "
                       "check the host's source together with this file";
}

static void note_failed_words(CascadeFilter *filter, const PendingDiagnostic *pending) {
    const TokenRange statement = pending->statement;
    const unsigned failures = GPOINTER_TO_UINT(g_hash_table_lookup(filter->failures, statement.begin));
    if (failures == MAX_FAILURES_NOTED)
        return;
    g_hash_table_insert(filter->failures, (void *)statement.begin, GUINT_TO_POINTER(failures + 1));
    for (const ClangToken *token = statement.begin; token != statement.end; token++)
        if (token->is_identifier && g_strcmp0(token->text, pending->name) != 0)
            g_hash_table_add(filter->failed_words, (void *)token->text);
}

static void keep_unless_follow_on(CascadeFilter *filter, PendingDiagnostic *pending) {
    if (!is_follow_on(filter, pending)) {
        if (has_flag(pending, PENDING_IS_MISSING_MACRO))
            keep_missing_macro(filter, pending);
        else
            keep(filter, pending);
        filter->lacks_macro |= has_flag(pending, PENDING_IS_MISSING_MACRO);
        filter->is_desynced |= has_flag(pending, PENDING_DESYNCS_PARSER);
    }
    if (has_flag(pending, PENDING_INVALIDATES_NAME) && pending->token && pending->token->is_identifier)
        g_hash_table_insert(filter->invalid_declarations, (void *)pending->token->text, pending);
    note_failed_words(filter, pending);
}

static void keep_causes(DiagnosticCollector *collector) {
    Arena *arena = collector->arena;
    CascadeFilter filter = {
        .collector = collector,
        .primaries = arena_hash_table(arena, NULL, NULL),
        .causes = arena_hash_table(arena, g_str_hash, g_str_equal),
        .failed_words = arena_hash_table(arena, g_str_hash, g_str_equal),
        .invalid_declarations = arena_hash_table(arena, g_str_hash, g_str_equal),
        .failures = arena_hash_table(arena, NULL, NULL),
        .macro_set = arena_hash_table(arena, g_str_hash, g_str_equal),
        .macros = arena_ptr_array(arena),
    };
    for (unsigned i = 0; i < collector->pending_list->len; i++)
        choose_primary(&filter, collector->pending_list->pdata[i]);
    for (unsigned i = 0; i < collector->pending_list->len; i++)
        keep_unless_follow_on(&filter, collector->pending_list->pdata[i]);
    describe_missing_macros(&filter);

    // Code that does not compile never passes in silence, even if every error seemed to follow from another.
    if (collector->unit->diagnostics->len == 0 && collector->pending_list->len > 0)
        keep(&filter, collector->pending_list->pdata[0]);
}

static void note_version_fallback(DiagnosticCollector *collector, unsigned asked) {
    const char *version = opencl_version_digits(collector->unit->opencl_version);
    PendingDiagnostic *pending = pending_add(
        collector, DIAGNOSTIC_VERSION_FALLBACK, (Loc){.source = collector->unit->source},
        arena_printf(collector->arena, "this file does not compile as OpenCL C %s, so it was checked as %s",
                     opencl_version_digits(asked), version));
    pending->flags = PENDING_IS_CERTAIN;
    pending->diagnostic.help = arena_printf(
        collector->arena, "build it with -cl-std=CL%s, and say so with that flag or `// clcheck: std=CL%s`",
        version, version);
}

void diagnostics_collect(Parse *parse, Unit *unit, unsigned asked_version) {
    Arena *arena = parse_arena(parse);
    DiagnosticCollector collector = {
        .parse = parse,
        .arena = arena,
        .unit = unit,
        .token_cache = token_cache_new(parse),
        .pending_list = arena_ptr_array(arena),
        .extension_pragmas = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    if (unit->opencl_version != asked_version)
        note_version_fallback(&collector, asked_version);
    check_declarations(&collector);
    collect_clang_diagnostics(&collector);
    check_extensions(&collector);
    keep_causes(&collector);
}
