#include "analyzer/frontend/diagnostics.h"

#include "analyzer/ir/diagnostic.h"

const char *const *diagnostics_clang_flags(void) {
    static const char *const flags[] = {"-nostdlibinc", "-ferror-limit=0", NULL};
    return flags;
}

static void add(Parse *parse, Unit *unit, DiagnosticKind kind, Loc loc, const char *message) {
    Diagnostic *diagnostic = ARENA_NEW(parse_arena(parse), Diagnostic);
    *diagnostic = (Diagnostic){
        .kind = kind,
        .loc = loc.source ? loc : (Loc){.source = unit->source},
        .message = message,
        .notes = arena_array(parse_arena(parse), sizeof(DiagnosticNote)),
    };
    g_ptr_array_add(unit->diagnostics, diagnostic);
}

void diagnostics_collect(Parse *parse, Unit *unit, unsigned asked_version) {
    if (unit->opencl_version != asked_version)
        add(parse, unit, DIAGNOSTIC_VERSION_FALLBACK, (Loc){0}, "checked as a later version of OpenCL C");
    CXTranslationUnit translation_unit = parse_translation_unit(parse);
    for (unsigned i = 0; i < clang_getNumDiagnostics(translation_unit); i++) {
        CXDiagnostic raw = clang_getDiagnostic(translation_unit, i);
        if (clang_getDiagnosticSeverity(raw) >= CXDiagnostic_Error)
            add(parse, unit, DIAGNOSTIC_ERROR, parse_token(parse, clang_getDiagnosticLocation(raw)),
                parse_string(parse, clang_getDiagnosticSpelling(raw)));
        clang_disposeDiagnostic(raw);
    }
}
