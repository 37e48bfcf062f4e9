// analyzer/frontend/diagnostics/complaint.h: what the files of this folder share.
// Every error and warning first becomes a complaint. diagnostics.c then keeps one diagnostic for each cause.
#pragma once

#include "analyzer/frontend/diagnostics/tokens.h"
#include "analyzer/ir/diagnostic.h"

typedef enum {
    COMPLAINT_IS_CERTAIN = 1 << 0,   // No other fault can have led to it.
    COMPLAINT_SPOILS_NAME = 1 << 1,  // Errors in later uses of the name that it points at follow from it.
    COMPLAINT_STARTS_CAUSE = 1 << 2, // It stands alone, and later complaints with its `cause` join it.
    COMPLAINT_DERAILS = 1 << 3,      // The parser has lost its place, so later errors mean nothing.
    COMPLAINT_IS_MISSING_HEADER = 1 << 4, // Any undeclared name may have been declared there.
    COMPLAINT_IS_MISSING_MACRO = 1 << 5,  // `name` looks like something that a host would define.
    COMPLAINT_MAY_FOLLOW = 1 << 6,        // Clang makes a rejected type an int, which then draws this.
} ComplaintFlag;

// A cause is one of these, the name of an extension, or an undeclared name.
#define CAUSE_FLEXIBLE_ARRAY "a flexible array"
#define CAUSE_FUNCTION_POINTER "a function pointer"
#define CAUSE_MISSING_MACROS "missing macros"
#define CAUSE_VARIADIC "a variadic function"

typedef struct {
    Diagnostic diagnostic;
    unsigned flags;
    const Loc *macro;  // Where it is written in a macro's body, or NULL.
    const char *cause; // Complaints that share one become a single diagnostic. May be NULL.
    const char *name;  // The undeclared name that it is about, or NULL.

    // Only in clang's own complaints, and only if they have a place.
    const Token *culprit; // Where it is spelled, which may be in a macro's body.
    TokenRange statement; // Where it takes effect.
} Complaint;

typedef struct {
    Parse *parse;
    Arena *arena;
    Unit *unit;
    Lexicon *lexicon;
    GPtrArray *complaints;         // Of Complaint.
    GHashTable *extension_pragmas; // By extension, filled on demand.
} Collector;

// complaint.c
Complaint *complain(Collector *collector, DiagnosticKind kind, Loc loc, const char *message);
Complaint *complain_at(Collector *collector, DiagnosticKind kind, CXSourceLocation location,
                       const char *message);
// A place with no source is left out.
void diagnostic_add_note(Diagnostic *diagnostic, Loc loc, const char *message);

// messages.c: clang's errors and warnings.
void complain_as_clang_does(Collector *collector);
// names.c: says what `complaint->name` should have been. `suggestion` is clang's, or NULL.
void explain_undeclared_name(Collector *collector, Complaint *complaint, bool is_type,
                             const char *suggestion);

// declarations.c: the includes and declarations that clang lets pass.
void complain_of_declarations(Collector *collector);
// Makes `complaint` one about including `header`, if that is a header of the host's.
bool explain_standard_include(Collector *collector, Complaint *complaint, const char *header);

// extensions.c: the uses of extensions that clang lets pass.
void complain_of_extensions(Collector *collector);
void require_double(Collector *collector, Loc loc);
