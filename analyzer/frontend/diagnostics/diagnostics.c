// Gathers every complaint about a unit, and keeps one diagnostic for each cause.
#include "analyzer/frontend/diagnostics/diagnostics.h"

#include "analyzer/frontend/diagnostics/complaint.h"
#include "analyzer/ir/version.h"

// Enough to show how far a cause reaches, without burying the next finding.
enum { MAX_NOTES = 24 };
// Of one statement, which may be a table with an error in each item.
enum { MAX_READINGS = 16 };

typedef struct {
    Collector *collector;
    bool lacks_header, lacks_macro, is_derailed;
    GHashTable *leaders;      // From a statement's first token to the Complaint that best explains it.
    GHashTable *causes;       // From a cause to its Diagnostic.
    GHashTable *failed_words; // The identifiers of rejected statements, which may have declared them.
    GHashTable *spoilers;     // From a name to the Complaint about its declaration.
    GHashTable *failures;     // From a statement's first token to how often its words were taken note of.
    GPtrArray *macros;        // The names of the missing macros.
    GHashTable *macro_set;    // The same.
} Sieve;

static bool has_flag(const Complaint *complaint, ComplaintFlag flag) {
    return (complaint->flags & flag) != 0;
}

// How well a complaint explains its statement.
typedef enum { EXPLAINS_LITTLE, EXPLAINS_NAME, EXPLAINS_NAME_AND_CURE, EXPLAINS_FOR_CERTAIN } Precedence;

// Clang holds back undeclared names while it looks for a correction, so they come after what they cause.
static Precedence precedence(const Complaint *complaint) {
    if (has_flag(complaint, COMPLAINT_IS_CERTAIN))
        return EXPLAINS_FOR_CERTAIN;
    if (!complaint->name)
        return EXPLAINS_LITTLE;
    const bool has_cure =
        complaint->diagnostic.kind != DIAGNOSTIC_ERROR || has_flag(complaint, COMPLAINT_IS_MISSING_MACRO);
    return has_cure ? EXPLAINS_NAME_AND_CURE : EXPLAINS_NAME;
}

static void survey(Sieve *sieve, Complaint *complaint) {
    sieve->lacks_header |= has_flag(complaint, COMPLAINT_IS_MISSING_HEADER);
    if (!complaint->statement.begin || has_flag(complaint, COMPLAINT_IS_MISSING_HEADER))
        return;
    const Complaint *leader = g_hash_table_lookup(sieve->leaders, complaint->statement.begin);
    if (!leader || precedence(complaint) > precedence(leader))
        g_hash_table_insert(sieve->leaders, (void *)complaint->statement.begin, complaint);
}

static bool follows_from_its_statement(const Sieve *sieve, const Complaint *complaint) {
    const Complaint *leader = g_hash_table_lookup(sieve->leaders, complaint->statement.begin);
    if (!leader || leader == complaint)
        return false;
    return complaint->diagnostic.kind != leader->diagnostic.kind ||
           leader->diagnostic.kind == DIAGNOSTIC_ERROR;
}

static bool follows_from_a_declaration(const Sieve *sieve, const Complaint *complaint) {
    if (g_hash_table_size(sieve->spoilers) == 0)
        return false;
    const Unit *unit = sieve->collector->unit;
    for (const Token *token = complaint->statement.begin; token != complaint->statement.end; token++) {
        const Complaint *spoiler = g_hash_table_lookup(sieve->spoilers, token->text);
        if (!spoiler || spoiler->diagnostic.kind == complaint->diagnostic.kind)
            continue;
        const Function *scope = unit_function_at(unit, spoiler->diagnostic.loc);
        if (!scope || scope == unit_function_at(unit, complaint->diagnostic.loc))
            return true;
    }
    return false;
}

static bool was_declared_in_vain(const Sieve *sieve, const Complaint *complaint) {
    return complaint->name && complaint->diagnostic.kind == DIAGNOSTIC_ERROR &&
           g_hash_table_contains(sieve->failed_words, complaint->name) &&
           !g_hash_table_contains(sieve->causes, complaint->name);
}

static bool is_follow_on(const Sieve *sieve, const Complaint *complaint) {
    if (has_flag(complaint, COMPLAINT_IS_CERTAIN))
        return false;
    if (sieve->lacks_header || sieve->is_derailed)
        return true;
    if (has_flag(complaint, COMPLAINT_IS_MISSING_MACRO))
        return false;
    if (complaint->name && complaint->diagnostic.kind == DIAGNOSTIC_UNKNOWN_BUILTIN)
        return sieve->lacks_macro && g_hash_table_contains(sieve->failed_words, complaint->name);
    if (has_flag(complaint, COMPLAINT_MAY_FOLLOW) && g_hash_table_size(sieve->causes) > 0)
        return true;
    return sieve->lacks_macro || follows_from_its_statement(sieve, complaint) ||
           follows_from_a_declaration(sieve, complaint) || was_declared_in_vain(sieve, complaint);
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
static const char *place_as_cause(Arena *arena, const Complaint *complaint) {
    const Loc written = complaint->macro ? *complaint->macro : complaint->diagnostic.loc;
    return arena_printf(arena, "%d %p %u", complaint->diagnostic.kind, (const void *)written.source,
                        written.begin);
}

static bool repeats_the_last(const Unit *unit, const Diagnostic *diagnostic) {
    const Diagnostic *last =
        unit->diagnostics->len ? unit->diagnostics->pdata[unit->diagnostics->len - 1] : NULL;
    return last && same_line(last->loc, diagnostic->loc) && g_str_equal(last->message, diagnostic->message);
}

static void keep(Sieve *sieve, Complaint *complaint) {
    Diagnostic *diagnostic = &complaint->diagnostic;
    if (repeats_the_last(sieve->collector->unit, diagnostic))
        return;
    const char *place = place_as_cause(sieve->collector->arena, complaint);
    Diagnostic *first = g_hash_table_lookup(sieve->causes, place);
    if (!first && complaint->cause && !has_flag(complaint, COMPLAINT_STARTS_CAUSE))
        first = g_hash_table_lookup(sieve->causes, complaint->cause);

    if (first) {
        add_further_place(first, diagnostic->loc,
                          g_str_equal(first->message, diagnostic->message) ? "also here"
                                                                           : diagnostic->message);
    } else {
        first = diagnostic;
        g_ptr_array_add(sieve->collector->unit->diagnostics, diagnostic);
        g_hash_table_insert(sieve->causes, (void *)place, diagnostic);
        if (complaint->cause)
            g_hash_table_insert(sieve->causes, (void *)complaint->cause, diagnostic);
    }
    if (complaint->macro)
        add_further_place(first, *complaint->macro, "in this macro");
}

static void keep_missing_macro(Sieve *sieve, Complaint *complaint) {
    if (!g_hash_table_add(sieve->macro_set, (void *)complaint->name))
        return;
    g_ptr_array_add(sieve->macros, (void *)complaint->name);
    complaint->cause = CAUSE_MISSING_MACROS;
    keep(sieve, complaint);
}

static void describe_missing_macros(const Sieve *sieve) {
    Diagnostic *diagnostic = g_hash_table_lookup(sieve->causes, CAUSE_MISSING_MACROS);
    if (!diagnostic || sieve->macros->len == 0)
        return;
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GString) flags = g_string_new("");
    for (unsigned i = 0; i < sieve->macros->len; i++) {
        const char *name = sieve->macros->pdata[i];
        const char *separator = i + 1 < sieve->macros->len ? ", " : " and ";
        g_string_append_printf(names, "%s'%s'", i ? separator : "", name);
        g_string_append_printf(flags, " -D%s=...", name);
    }
    const bool is_one = sieve->macros->len == 1;
    diagnostic->message =
        arena_printf(sieve->collector->arena, "%s %s not defined; if the host defines %s, pass%s", names->str,
                     is_one ? "is" : "are", is_one ? "it" : "them", flags->str);
    diagnostic->help = "give the host's build options on the command line or as `flags` in .clcheck.yaml, or "
                       "check the host's source together with this file";
}

static void note_failed_words(Sieve *sieve, const Complaint *complaint) {
    const TokenRange statement = complaint->statement;
    const unsigned failures = GPOINTER_TO_UINT(g_hash_table_lookup(sieve->failures, statement.begin));
    if (failures == MAX_READINGS)
        return;
    g_hash_table_insert(sieve->failures, (void *)statement.begin, GUINT_TO_POINTER(failures + 1));
    for (const Token *token = statement.begin; token != statement.end; token++)
        if (token->is_identifier && g_strcmp0(token->text, complaint->name) != 0)
            g_hash_table_add(sieve->failed_words, (void *)token->text);
}

static void sift(Sieve *sieve, Complaint *complaint) {
    if (!is_follow_on(sieve, complaint)) {
        if (has_flag(complaint, COMPLAINT_IS_MISSING_MACRO))
            keep_missing_macro(sieve, complaint);
        else
            keep(sieve, complaint);
        sieve->lacks_macro |= has_flag(complaint, COMPLAINT_IS_MISSING_MACRO);
        sieve->is_derailed |= has_flag(complaint, COMPLAINT_DERAILS);
    }
    if (has_flag(complaint, COMPLAINT_SPOILS_NAME) && complaint->culprit && complaint->culprit->is_identifier)
        g_hash_table_insert(sieve->spoilers, (void *)complaint->culprit->text, complaint);
    note_failed_words(sieve, complaint);
}

static void keep_causes(Collector *collector) {
    Arena *arena = collector->arena;
    Sieve sieve = {
        .collector = collector,
        .leaders = arena_hash_table(arena, NULL, NULL),
        .causes = arena_hash_table(arena, g_str_hash, g_str_equal),
        .failed_words = arena_hash_table(arena, g_str_hash, g_str_equal),
        .spoilers = arena_hash_table(arena, g_str_hash, g_str_equal),
        .failures = arena_hash_table(arena, NULL, NULL),
        .macro_set = arena_hash_table(arena, g_str_hash, g_str_equal),
        .macros = arena_ptr_array(arena),
    };
    for (unsigned i = 0; i < collector->complaints->len; i++)
        survey(&sieve, collector->complaints->pdata[i]);
    for (unsigned i = 0; i < collector->complaints->len; i++)
        sift(&sieve, collector->complaints->pdata[i]);
    describe_missing_macros(&sieve);

    // Code that does not compile never passes in silence, even if every error seemed to follow from another.
    if (collector->unit->diagnostics->len == 0 && collector->complaints->len > 0)
        keep(&sieve, collector->complaints->pdata[0]);
}

static void note_version_fallback(Collector *collector, unsigned asked) {
    const char *version = opencl_version_digits(collector->unit->opencl_version);
    Complaint *complaint = complain(
        collector, DIAGNOSTIC_VERSION_FALLBACK, (Loc){.source = collector->unit->source},
        arena_printf(collector->arena, "this file does not compile as OpenCL C %s, so it was checked as %s",
                     opencl_version_digits(asked), version));
    complaint->flags = COMPLAINT_IS_CERTAIN;
    complaint->diagnostic.help = arena_printf(
        collector->arena, "build it with -cl-std=CL%s, and say so with that flag or `// clcheck: std=CL%s`",
        version, version);
}

void diagnostics_collect(Parse *parse, Unit *unit, unsigned asked_version) {
    Arena *arena = parse_arena(parse);
    Collector collector = {
        .parse = parse,
        .arena = arena,
        .unit = unit,
        .lexicon = lexicon_new(parse),
        .complaints = arena_ptr_array(arena),
        .extension_pragmas = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    if (unit->opencl_version != asked_version)
        note_version_fallback(&collector, asked_version);
    complain_of_declarations(&collector);
    complain_as_clang_does(&collector);
    complain_of_extensions(&collector);
    keep_causes(&collector);
}
