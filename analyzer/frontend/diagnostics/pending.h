// analyzer/frontend/diagnostics/pending.h: what the files of this folder share.
// Every error and warning is first pending. diagnostics.c then keeps one diagnostic for each cause.
#pragma once

#include "analyzer/frontend/diagnostics/tokens.h"
#include "analyzer/ir/diagnostic.h"

typedef enum {
    PENDING_IS_CERTAIN = 1 << 0,        // No other fault can have led to it.
    PENDING_INVALIDATES_NAME = 1 << 1,  // Errors in later uses of the name that it points at follow from it.
    PENDING_STARTS_CAUSE = 1 << 2,      // It stands alone, and later ones with its `cause` join it.
    PENDING_DESYNCS_PARSER = 1 << 3,    // The parser has lost its place, so later errors mean nothing.
    PENDING_IS_MISSING_HEADER = 1 << 4, // Any undeclared name may have been declared there.
    PENDING_IS_MISSING_MACRO = 1 << 5,  // `name` looks like something that a host would define.
    PENDING_MAY_FOLLOW = 1 << 6,        // Clang makes a rejected type an int, which then draws this.
} PendingFlag;

// A cause is one of these, the name of an extension, or an undeclared name.
#define CAUSE_FLEXIBLE_ARRAY "a flexible array"
#define CAUSE_FUNCTION_POINTER "a function pointer"
#define CAUSE_MISSING_MACROS "missing macros"
#define CAUSE_VARIADIC "a variadic function"

typedef struct {
    Diagnostic diagnostic;
    unsigned flags;
    const Loc *macro;  // Where it is written in a macro's body, or NULL.
    const char *cause; // Those that share one become a single diagnostic. May be NULL.
    const char *name;  // The undeclared name that it is about, or NULL.

    // Only in clang's own diagnostics, and only if they have a place.
    const ClangToken *token; // Where it is spelled, which may be in a macro's body.
    TokenRange statement;    // Where it takes effect.
} PendingDiagnostic;

typedef struct {
    Parse *parse;
    Arena *arena;
    Unit *unit;
    TokenCache *token_cache;
    GPtrArray *pending_list;       // Of PendingDiagnostic.
    GHashTable *extension_pragmas; // By extension, filled on demand.
} DiagnosticCollector;

// pending.c
PendingDiagnostic *pending_add(DiagnosticCollector *collector, DiagnosticKind kind, Loc loc,
                               const char *message);
PendingDiagnostic *pending_add_at(DiagnosticCollector *collector, DiagnosticKind kind,
                                  CXSourceLocation location, const char *message);
// A place with no source is left out.
void diagnostic_add_note(Diagnostic *diagnostic, Loc loc, const char *message);

// messages.c: clang's errors and warnings.
void collect_clang_diagnostics(DiagnosticCollector *collector);
// names.c: says what `pending->name` should have been. `suggestion` is clang's, or NULL.
void explain_undeclared_name(DiagnosticCollector *collector, PendingDiagnostic *pending, bool is_type,
                             const char *suggestion);

// declarations.c: the includes and declarations that clang lets pass.
void check_declarations(DiagnosticCollector *collector);
// Makes `pending` one about including `header`, if that is a header of the host's.
bool explain_standard_include(DiagnosticCollector *collector, PendingDiagnostic *pending, const char *header);

// extensions.c: the uses of extensions that clang lets pass.
void check_extensions(DiagnosticCollector *collector);
void require_double(DiagnosticCollector *collector, Loc loc);
