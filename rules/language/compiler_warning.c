#include "rules/language/finding.h"

static bool covers(const Position *position, const Position *place) {
    return position->line <= place->line && place->line <= position->end_line &&
           g_str_equal(position->file, place->file);
}

// Any other rule explains a line better, and one warning is enough for it.
static bool is_reported(RuleContext *ctx, Loc loc) {
    const Position place = report_position(ctx->report, loc);
    for (unsigned i = 0; i < ctx->report->findings->len; i++) {
        const Finding *finding = ctx->report->findings->pdata[i];
        if (finding->severity == SEVERITY_NOTE)
            continue;
        if (covers(&finding->position, &place))
            return true;
        for (unsigned j = 0; j < finding->related->len; j++)
            if (covers(&g_array_index(finding->related, Related, j).position, &place))
                return true;
    }
    return false;
}

static void check(RuleContext *ctx, const Unit *unit) {
    for (unsigned i = 0; i < unit->diagnostics->len; i++) {
        const Diagnostic *diagnostic = unit->diagnostics->pdata[i];
        if (diagnostic->kind == DIAGNOSTIC_VERSION_FALLBACK)
            report_diagnostic(ctx, unit, diagnostic)->severity = SEVERITY_NOTE;
        else if (diagnostic->kind == DIAGNOSTIC_WARNING && !is_reported(ctx, diagnostic->loc))
            report_diagnostic(ctx, unit, diagnostic);
    }
}

const Rule rule_compiler_warning = {
    .id = "compiler-warning",
    .severity = SEVERITY_WARNING,
    .check_unit = check,
    .summary = "the code compiles, but is unlikely to mean what it says",
    .explanation = "These are the warnings of clang's that point at bugs: a chained comparison, an "
                   "assignment as a condition, misleading indentation, a result that is thrown away, a "
                   "missing return, and the like. Warnings about style are left out. As a note, it also "
                   "says when a file compiled only as a later version of OpenCL C.",
    .bad = "kernel void inside(global int *data, int limit) {\n"
           "    const int x = data[get_global_id(0)];\n"
           "    data[get_global_id(0)] = 0 < x < limit;\n"
           "}\n",
    .good = "kernel void inside(global int *data, int limit) {\n"
            "    const int x = data[get_global_id(0)];\n"
            "    data[get_global_id(0)] = 0 < x && x < limit;\n"
            "}\n",
};
