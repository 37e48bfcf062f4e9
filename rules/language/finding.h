// rules/language/finding.h: how the language rules report. They see whole units, so they name the kernel
// here.
#pragma once

#include "analyzer/ir/diagnostic.h"
#include "rules/rule.h"

// Makes the findings that follow belong to `function`, if that is a kernel. It may be NULL.
void enter_function(RuleContext *ctx, const Function *function);

Finding *report_diagnostic(RuleContext *ctx, const Unit *unit, const Diagnostic *diagnostic);
void report_diagnostics(RuleContext *ctx, const Unit *unit, DiagnosticKind kind);

// Reports `expr`. A fault that is written in a macro's body gets one finding, with a note at each further
// use. Returns NULL when it was such a further use.
Finding *report_expr(RuleContext *ctx, const Expr *expr, const char *message);

// Calls `check` on each expression of the unit. One that returns false skips the operands.
void check_expressions(RuleContext *ctx, const Unit *unit, bool (*check)(const Expr *expr, void *ctx));
