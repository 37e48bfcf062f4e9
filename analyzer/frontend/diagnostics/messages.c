// Turns clang's errors and warnings into pending diagnostics: by the table, then by the code that they point
// at.
#include "analyzer/frontend/diagnostics/table.h"

#include <string.h>

// Clang spells out what is private by default, and what each vector type is made of.
static const char *simplify_message(Arena *arena, const char *words) {
    static GRegex *noise;
    if (!noise)
        noise = g_regex_new("(?<=\\*)__private|(?<=[a-z]) __private(?=')|__private (?=[^'*]*')|"
                            " \\(vector of \\d+ '[^']*' values\\)|(?<= ) +",
                            G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
    g_autofree char *valid = g_utf8_make_valid(words, -1);
    return arena_own(arena, g_regex_replace_literal(noise, valid, -1, 0, "", G_REGEX_MATCH_DEFAULT, NULL),
                     g_free);
}

// The text in the `index`th pair of quotes, or NULL.
static const char *quoted(Arena *arena, const char *words, unsigned index) {
    g_auto(GStrv) parts = g_strsplit(words, "'", 0);
    return g_strv_length(parts) > 2 * index + 2 ? arena_strdup(arena, parts[2 * index + 1]) : NULL;
}

// One of clang's diagnostics, on its way to becoming `pending`.
typedef struct {
    DiagnosticCollector *collector;
    CXDiagnostic raw;
    const char *words;
    PendingDiagnostic *pending;
} ClangMessage;

static bool says(const ClangMessage *message, const char *pattern) {
    return g_pattern_match_simple(pattern, message->words);
}

// The first of its notes that matches, or NULL.
static const char *find_note(const ClangMessage *message, const char *pattern) {
    CXDiagnosticSet notes = clang_getChildDiagnostics(message->raw);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        const char *note = parse_string(message->collector->parse,
                                        clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i)));
        if (g_pattern_match_simple(pattern, note))
            return note;
    }
    return NULL;
}

static bool reword(const ClangMessage *message, DiagnosticKind kind, const char *text, const char *help) {
    PendingDiagnostic *pending = message->pending;
    pending->diagnostic.kind = kind;
    pending->diagnostic.message = text;
    pending->diagnostic.help = help;
    pending->cause = NULL;
    pending->flags &= ~(unsigned)PENDING_DESYNCS_PARSER;
    return true;
}

// The functions below settle what the words alone leave open. Each says whether it recognised the message.

static bool read_undeclared_name(const ClangMessage *message) {
    const bool is_type = says(message, "unknown type name '*");
    if (!is_type && !says(message, "use of undeclared identifier '*"))
        return false;
    Arena *arena = message->collector->arena;
    message->pending->name = quoted(arena, message->words, 0);
    explain_undeclared_name(message->collector, message->pending, is_type, quoted(arena, message->words, 1));
    return true;
}

// In `float *RESTRICT p`, clang takes the macro for the parameter's name.
static bool read_undeclared_qualifier(const ClangMessage *message) {
    const ClangToken *token = message->pending->token;
    if (!says(message, "expected ')'") || !token || !token->is_identifier || !token[-1].is_identifier ||
        !is_spelled(token - 2, "*"))
        return false;
    message->pending->name = token[-1].text;
    message->pending->diagnostic.loc = parse_token(message->collector->parse, token[-1].location);
    explain_undeclared_name(message->collector, message->pending, true, NULL);
    return true;
}

static bool read_missing_header(const ClangMessage *message) {
    if (!says(message, "'*' file not found*"))
        return false;
    // One of clang's own headers wants it, and the user's #include of that is what to report.
    if (!message->pending->diagnostic.loc.source) {
        message->pending->flags = PENDING_IS_MISSING_HEADER;
        return true;
    }
    return explain_standard_include(message->collector, message->pending,
                                    quoted(message->collector->arena, message->words, 0));
}

static bool read_half_parameter(const ClangMessage *message) {
    if (find_note(message, "field of illegal type*half*"))
        message->pending->flags |= PENDING_INVALIDATES_NAME;
    if (!says(message, "declaring function parameter of type '*half*"))
        return false;
    const PendingDiagnostic *pending = message->pending;
    const Function *function = unit_function_at(message->collector->unit, pending->diagnostic.loc);
    return function && function->is_kernel &&
           reword(message, DIAGNOSTIC_KERNEL_SIGNATURE,
                  "'half' cannot be used as the type of a kernel parameter", "pass a float");
}

static bool is_in_constant_memory(const ClangMessage *message, CXSourceLocation location) {
    Parse *parse = message->collector->parse;
    const CXType type = clang_getCursorType(clang_getCursor(parse_translation_unit(parse), location));
    return strstr(parse_string(parse, clang_getTypeSpelling(clang_getCanonicalType(type))), "__constant");
}

static bool read_store_to_constant(const ClangMessage *message) {
    if (!says(message, "read-only variable is not assignable") && !says(message, "cannot assign to *"))
        return false;
    const CXSourceRange target = clang_getDiagnosticRange(message->raw, 0);
    const ClangToken *last = token_cache_token(message->collector->token_cache, clang_getRangeEnd(target));
    if (!says(message, "*__constant*") && !is_in_constant_memory(message, clang_getRangeStart(target)) &&
        !(last && is_in_constant_memory(message, last->location)))
        return false;
    return reword(message, DIAGNOSTIC_ADDRESS_SPACE, "this stores to constant memory, which is read-only",
                  "make the data a `global` buffer, or change a private copy");
}

// Some overload of the built-in would have fitted, had the pointer been to other memory.
static bool read_pointer_to_built_in(const ClangMessage *message) {
    const char *note =
        find_note(message, "*cannot pass pointer to address space '*' as a pointer to*'*' in *");
    if (!note || !says(message, "no matching function for call*"))
        return false;
    Arena *arena = message->collector->arena;
    const char *argument = g_strrstr(note, " in ") + strlen(" in ");
    return reword(
        message, DIAGNOSTIC_ADDRESS_SPACE,
        arena_printf(arena, "'%s' cannot take a pointer to %s memory as its %s",
                     quoted(arena, message->words, 0), quoted(arena, note, 0), argument),
        arena_printf(arena, "pass a pointer to memory that it accepts, such as %s", quoted(arena, note, 1)));
}

static bool explain_bare_list(const ClangMessage *message, TokenRange list) {
    if (!list.begin)
        return false;
    Parse *parse = message->collector->parse;
    Loc loc = parse_token(parse, list.begin->location);
    loc.end = parse_token(parse, list.end[-1].location).end;
    message->pending->diagnostic.loc = loc;
    return reword(
        message, DIAGNOSTIC_VECTOR_LITERAL,
        "with no vector type before it, this list is a comma expression that gives only its last value",
        "write the type before it, as in `(float4)(a, b, c, d)`");
}

static bool read_bare_list(const ClangMessage *message) {
    if (!says(message, "*(vector of*") && !says(message, "call to '*' is ambiguous") &&
        !says(message, "no matching function for call*") && !says(message, "too * elements in vector*"))
        return false;
    return explain_bare_list(message, tokens_find_bare_list(message->pending->statement));
}

static bool is_lowered(const Unit *unit, Loc loc) {
    for (unsigned i = 0; i < unit->globals->len; i++) {
        const Expr *init = ((const Variable *)unit->globals->pdata[i])->init;
        if (init && loc_contains(init->loc, loc))
            return true;
    }
    return unit_function_at(unit, loc);
}

// The rule finds these in the IR, which leaves out the constants that nothing uses.
static void read_unused_bare_list(const ClangMessage *message) {
    DiagnosticCollector *collector = message->collector;
    if (!says(message, "left operand of comma*") ||
        is_lowered(collector->unit, message->pending->diagnostic.loc))
        return;
    const ClangToken *operand =
        token_cache_token(collector->token_cache, clang_getDiagnosticLocation(message->raw));
    if (!operand)
        return;
    TokenRange rest = token_cache_statement(collector->token_cache, operand->location);
    TokenRange list = tokens_find_bare_list(rest);
    for (; list.begin && list.end <= operand; list = tokens_find_bare_list(rest))
        rest.begin = list.end;
    explain_bare_list(message, list);
}

// `(float4)(pair)` is a cast to clang, and a literal that is too short to its author.
static bool read_short_literal(const ClangMessage *message) {
    const ClangToken *open = message->pending->token;
    const bool is_literal = open && is_spelled(open, "(") && open[1].is_identifier &&
                            is_spelled(open + 2, ")") && is_spelled(open + 3, "(");
    if (!is_literal || !says(message, "invalid conversion between ext-vector type*(vector of*(vector of*"))
        return false;
    const size_t prefix = strlen("(vector of ");
    const guint64 wanted = g_ascii_strtoull(strstr(message->words, "(vector of ") + prefix, NULL, 10);
    const guint64 given = g_ascii_strtoull(g_strrstr(message->words, "(vector of ") + prefix, NULL, 10);
    return wanted != given &&
           reword(message, DIAGNOSTIC_VECTOR_LITERAL,
                  arena_printf(message->collector->arena, "this vector has %u lanes, but is given %u",
                               (unsigned)wanted, (unsigned)given),
                  "add the missing values, or pick lanes with a swizzle");
}

static bool read_reserved_name(const ClangMessage *message) {
    const ClangToken *token = message->pending->token;
    const bool follows_name = says(message, "expected identifier or '('");
    if (!token || (!follows_name && !says(message, "cannot combine with previous*")))
        return false;
    const char *name = token[follows_name ? -1 : 0].text;
    if (!word_is_one_of(name, "global local constant private generic kernel half read_only write_only"))
        return false;
    reword(message, DIAGNOSTIC_ERROR,
           arena_printf(message->collector->arena, "'%s' is a keyword of OpenCL C", name),
           "choose another name");
    message->pending->flags = PENDING_DESYNCS_PARSER;
    return true;
}

// An #error most often asks for a macro, and then shares a diagnostic with the macro's uses.
static bool read_error_directive(const ClangMessage *message) {
    const ClangToken *token = message->pending->token;
    if (!token || !is_spelled(token, "error") || !is_spelled(token - 1, "#"))
        return false;
    reword(message, DIAGNOSTIC_ERROR,
           arena_printf(message->collector->arena, "#error %s", message->pending->diagnostic.message),
           "if the host defines macros that avoid this, give them with -D");
    message->pending->cause = CAUSE_MISSING_MACROS;
    return true;
}

static bool read_constructor_call(const ClangMessage *message) {
    const ClangToken *type = message->pending->token;
    if (!says(message, "unexpected type name*") || !type || !is_spelled(type + 1, "(") ||
        !word_is_one_of(type->text, "*2 *3 *4 *8 *16"))
        return false;
    Arena *arena = message->collector->arena;
    return reword(message, DIAGNOSTIC_VECTOR_LITERAL,
                  arena_printf(arena, "'%s' is a type, and cannot be called to make a vector", type->text),
                  arena_printf(arena, "put the type in parentheses: `(%s)(...)`", type->text));
}

static bool (*const readers[])(const ClangMessage *message) = {
    read_undeclared_name,   read_undeclared_qualifier, read_missing_header,  read_half_parameter,
    read_store_to_constant, read_pointer_to_built_in,  read_bare_list,       read_constructor_call,
    read_short_literal,     read_reserved_name,        read_error_directive,
};

static bool is_syntax_error(const ClangMessage *message) {
    return g_str_equal(parse_string(message->collector->parse, clang_getDiagnosticCategoryText(message->raw)),
                       "Parse Issue");
}

static void read_by_table(const ClangMessage *message, bool is_error) {
    PendingDiagnostic *pending = message->pending;
    const MessageRow *row = message_row_find(message->words);
    if (!row || is_error == (row->kind == DIAGNOSTIC_WARNING)) {
        pending->flags = is_error && is_syntax_error(message) ? PENDING_DESYNCS_PARSER : 0;
        return;
    }
    pending->diagnostic.kind = row->kind;
    pending->diagnostic.help = row->help;
    pending->cause = row->cause;
    pending->flags = row->flags;
    if (row->message)
        pending->diagnostic.message = row->message;
}

// Notes that point elsewhere in the user's files. The others list overloads, or ways to silence clang.
static void read_notes(const ClangMessage *message) {
    Parse *parse = message->collector->parse;
    Diagnostic *diagnostic = &message->pending->diagnostic;
    CXDiagnosticSet notes = clang_getChildDiagnostics(message->raw);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        const Loc loc = parse_token(parse, clang_getDiagnosticLocation(note));
        if (!loc.source || loc_line(loc) == loc_line(diagnostic->loc))
            continue;
        const char *words = parse_string(parse, clang_getDiagnosticSpelling(note));
        if (!diagnostic->loc.source)
            diagnostic->loc = loc;
        else if (!g_str_has_prefix(words, "within field") && !g_str_has_prefix(words, "in file included"))
            diagnostic_add_note(diagnostic, loc, simplify_message(message->collector->arena, words));
    }
}

static void read_message(DiagnosticCollector *collector, CXDiagnostic raw, bool is_error) {
    const CXSourceLocation location = clang_getDiagnosticLocation(raw);
    const char *words = parse_string(collector->parse, clang_getDiagnosticSpelling(raw));
    PendingDiagnostic *pending = pending_add_at(collector, is_error ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING,
                                                location, simplify_message(collector->arena, words));
    const ClangMessage message = {.collector = collector, .raw = raw, .words = words, .pending = pending};
    if (is_error && pending->diagnostic.loc.source) {
        pending->token = token_cache_token(collector->token_cache, location);
        pending->statement = token_cache_statement(collector->token_cache, location);
    }
    read_by_table(&message, is_error);
    for (size_t i = 0; is_error && i < G_N_ELEMENTS(readers) && !readers[i](&message); i++)
        continue;
    if (!is_error)
        read_unused_bare_list(&message);
    if (!pending->name)
        read_notes(&message);
    if (!pending->diagnostic.loc.source)
        pending->diagnostic.loc = (Loc){.source = collector->unit->source};
}

void collect_clang_diagnostics(DiagnosticCollector *collector) {
    // Warnings about code that did not compile are mostly about the holes that recovery left in it.
    const enum CXDiagnosticSeverity least =
        collector->unit->has_errors ? CXDiagnostic_Error : CXDiagnostic_Warning;
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(parse_translation_unit(collector->parse));
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic raw = clang_getDiagnosticInSet(all, i);
        const enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(raw);
        if (severity >= least)
            read_message(collector, raw, severity >= CXDiagnostic_Error);
    }
    clang_disposeDiagnosticSet(all);
}
