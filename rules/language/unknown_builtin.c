#include "rules/language/finding.h"
#include "rules/propose.h"

#include <string.h>

static void propose_rename(RuleContext *ctx, Finding *finding, const Diagnostic *diagnostic, Loc place) {
    enum { ALL, NAME, AXIS, PARENTHESES, PART_COUNT };
    g_autofree char *name = g_regex_escape_string(diagnostic->misnamed, -1);
    g_autofree char *pattern = g_strdup_printf("(?s:.*?)\\b(%s)\\b(\\.[xyz]\\b|)(\\s*\\(\\s*\\)|)", name);
    Loc parts[PART_COUNT];
    if (!text_matches(place.source, place.begin, pattern, parts, PART_COUNT) || parts[NAME].begin > place.end)
        return;
    Loc old = parts[NAME];
    const char *meant = diagnostic->meant;
    if (strchr(meant, '(')) { // `__syncthreads()`
        old.end = parts[PARENTHESES].end;
    } else if (parts[AXIS].end > parts[AXIS].begin) { // `threadIdx.x`
        old.end = parts[AXIS].end;
        meant = arena_printf(ctx->arena, "%s(%d)", meant, old.source->text[old.end - 1] - 'x');
    }
    rule_propose(ctx, finding, old, meant);
}

static void check(RuleContext *ctx, const Unit *unit) {
    for (unsigned i = 0; i < unit->diagnostics->len; i++) {
        const Diagnostic *diagnostic = unit->diagnostics->pdata[i];
        if (diagnostic->kind != DIAGNOSTIC_UNKNOWN_BUILTIN)
            continue;
        Finding *finding = report_diagnostic(ctx, unit, diagnostic);
        if (!diagnostic->meant || !rule_may_propose(ctx, finding))
            continue;
        // If the name is in a macro's body, a note has its place.
        propose_rename(ctx, finding, diagnostic, diagnostic->loc);
        for (unsigned j = 0; !finding->proposals && j < diagnostic->notes->len; j++)
            propose_rename(ctx, finding, diagnostic, g_array_index(diagnostic->notes, DiagnosticNote, j).loc);
    }
}

const Rule rule_unknown_builtin = {
    .id = "unknown-builtin",
    .severity = SEVERITY_ERROR,
    .proposes_fixes = true,
    .check_unit = check,
    .summary = "a name is not one of OpenCL C's built-ins",
    .explanation = "Names from the C library, CUDA and shading languages do not exist in OpenCL C. Its "
                   "math functions are overloaded, so they have no `f` suffix; ids come from get_global_id "
                   "and its kin; and there is no heap. The message names the built-in to use, where there "
                   "is one.",
    .bad = "kernel void root(global float *data) {\n"
           "    data[get_global_id(0)] = sqrtf(data[get_global_id(0)]);\n"
           "}\n",
    .good = "kernel void root(global float *data) {\n"
            "    data[get_global_id(0)] = sqrt(data[get_global_id(0)]);\n"
            "}\n",
};
