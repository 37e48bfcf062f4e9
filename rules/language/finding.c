#include "rules/language/finding.h"

#include "analyzer/ir/walk.h"

void enter_function(RuleContext *ctx, const Function *function) {
    ctx->kernel = function && function->is_kernel ? function : NULL;
}

Finding *report_diagnostic(RuleContext *ctx, const Unit *unit, const Diagnostic *diagnostic) {
    enter_function(ctx, unit_function_at(unit, diagnostic->loc));
    Finding *finding = rule_report(ctx, diagnostic->loc, "%s", diagnostic->message);
    for (unsigned i = 0; i < diagnostic->notes->len; i++) {
        const DiagnosticNote *note = &g_array_index(diagnostic->notes, DiagnosticNote, i);
        rule_relate(ctx, finding, note->loc, "%s", note->message);
    }
    if (diagnostic->help)
        rule_help(ctx, finding, "%s", diagnostic->help);
    return finding;
}

void report_diagnostics(RuleContext *ctx, const Unit *unit, DiagnosticKind kind) {
    for (unsigned i = 0; i < unit->diagnostics->len; i++) {
        const Diagnostic *diagnostic = unit->diagnostics->pdata[i];
        if (diagnostic->kind == kind)
            report_diagnostic(ctx, unit, diagnostic);
    }
}

static bool same_start(const Position *a, const Position *b) {
    return a->line == b->line && a->column == b->column && g_str_equal(a->file, b->file);
}

static Finding *finding_in_macro(RuleContext *ctx, Loc body, const char *message) {
    const Position written = report_position(ctx->report, body);
    for (unsigned i = 0; i < ctx->report->findings->len; i++) {
        Finding *finding = ctx->report->findings->pdata[i];
        if (finding->related->len && g_str_equal(finding->message, message) &&
            same_start(&g_array_index(finding->related, Related, 0).position, &written))
            return finding;
    }
    return NULL;
}

Finding *report_expr(RuleContext *ctx, const Expr *expr, const char *message) {
    Finding *finding = expr->macro ? finding_in_macro(ctx, *expr->macro, message) : NULL;
    if (finding) {
        const Position use = report_position(ctx->report, expr->loc);
        if (!same_start(&finding->position, &use))
            rule_relate(ctx, finding, expr->loc, "also here");
        return NULL;
    }
    finding = rule_report(ctx, expr->loc, "%s", message);
    rule_relate_macro(ctx, finding, expr);
    return finding;
}

void check_expressions(RuleContext *ctx, const Unit *unit, bool (*check)(const Expr *expr, void *ctx)) {
    const Visitor visitor = {.expr = check, .data = ctx};
    enter_function(ctx, NULL);
    for (unsigned i = 0; i < unit->globals->len; i++)
        walk_expr(((const Variable *)unit->globals->pdata[i])->init, &visitor);

    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        enter_function(ctx, function);
        walk_stmt(function->body, &visitor);
    }
}
