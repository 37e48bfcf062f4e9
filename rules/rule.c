#include "rules/rule.h"

Finding *rule_report(RuleContext *ctx, Loc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    Finding *finding = report_add_finding(ctx->report, ctx->rule->id, ctx->rule->severity, loc, message);
    if (ctx->kernel)
        finding->kernel = arena_strdup(ctx->report->arena, ctx->kernel->name);
    return finding;
}

void rule_relate(RuleContext *ctx, Finding *finding, Loc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (finding)
        finding_relate(ctx->report, finding, loc, "%s", message);
}

void rule_help(RuleContext *ctx, Finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (finding)
        finding_set_help(ctx->report, finding, "%s", message);
}

void rule_relate_macro(RuleContext *ctx, Finding *finding, const Expr *expr) {
    if (expr->macro)
        rule_relate(ctx, finding, *expr->macro, "in this macro");
}
