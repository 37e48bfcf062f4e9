#include "analyzer/frontend/diagnostics/pending.h"

PendingDiagnostic *pending_add(DiagnosticCollector *collector, DiagnosticKind kind, Loc loc,
                               const char *message) {
    PendingDiagnostic *pending = ARENA_NEW(collector->arena, PendingDiagnostic);
    pending->diagnostic = (Diagnostic){
        .kind = kind,
        .loc = loc,
        .message = message,
        .notes = arena_array(collector->arena, sizeof(DiagnosticNote)),
    };
    g_ptr_array_add(collector->pending_list, pending);
    return pending;
}

PendingDiagnostic *pending_add_at(DiagnosticCollector *collector, DiagnosticKind kind,
                                  CXSourceLocation location, const char *message) {
    PendingDiagnostic *pending =
        pending_add(collector, kind, parse_token(collector->parse, location), message);
    pending->macro = parse_macro_body(collector->parse, location);
    return pending;
}

void diagnostic_add_note(Diagnostic *diagnostic, Loc loc, const char *message) {
    const DiagnosticNote note = {.loc = loc, .message = message};
    if (loc.source)
        g_array_append_val(diagnostic->notes, note);
}
