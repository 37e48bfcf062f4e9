#include "analyzer/frontend/diagnostics/complaint.h"

Complaint *complain(Collector *collector, DiagnosticKind kind, Loc loc, const char *message) {
    Complaint *complaint = ARENA_NEW(collector->arena, Complaint);
    complaint->diagnostic = (Diagnostic){
        .kind = kind,
        .loc = loc,
        .message = message,
        .notes = arena_array(collector->arena, sizeof(DiagnosticNote)),
    };
    g_ptr_array_add(collector->complaints, complaint);
    return complaint;
}

Complaint *complain_at(Collector *collector, DiagnosticKind kind, CXSourceLocation location,
                       const char *message) {
    Complaint *complaint = complain(collector, kind, parse_token(collector->parse, location), message);
    complaint->macro = parse_macro_body(collector->parse, location);
    return complaint;
}

void diagnostic_add_note(Diagnostic *diagnostic, Loc loc, const char *message) {
    const DiagnosticNote note = {.loc = loc, .message = message};
    if (loc.source)
        g_array_append_val(diagnostic->notes, note);
}
