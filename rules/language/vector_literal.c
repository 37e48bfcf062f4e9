#include "analyzer/ir/builtins.h"
#include "analyzer/ir/walk.h"
#include "rules/language/finding.h"
#include "rules/propose.h"

static bool note_effect(const Expr *expr, void *data) {
    *(bool *)data |= expr->kind == EXPR_ASSIGN || expr->kind == EXPR_OPAQUE ||
                     expr->type->kind == TYPE_VOID ||
                     (expr->kind == EXPR_BUILTIN && expr->builtin.builtin->kind == BUILTIN_ATOMIC);
    return true;
}

// `(i++, x)` is a comma expression on purpose; `(x, y)` computes `x` only to throw it away.
static bool is_done_for_its_effect(const Expr *expr) {
    bool has_effect = false;
    walk_expr(expr, &(Visitor){.expr = note_effect, .data = &has_effect});
    return has_effect;
}

static bool is_list(const Expr *expr) {
    return expr->kind == EXPR_COMMA && !is_done_for_its_effect(expr->comma.first);
}

// Looks through the arithmetic that gives a scalar, as in `2.0f * normalize((x, y, z))`.
static const Expr *list_behind(const Expr *expr) {
    if (is_list(expr))
        return expr;
    if (expr->kind == EXPR_CAST)
        return list_behind(expr->operand);
    if (expr->kind == EXPR_UNARY)
        return list_behind(expr->unary.operand);
    if (expr->kind == EXPR_BINARY || expr->kind == EXPR_SELECT) {
        const bool is_binary = expr->kind == EXPR_BINARY;
        const Expr *list = list_behind(is_binary ? expr->binary.lhs : expr->select.if_true);
        return list ? list : list_behind(is_binary ? expr->binary.rhs : expr->select.if_false);
    }
    const Expr *list = NULL;
    for (unsigned i = 0; expr->kind == EXPR_BUILTIN && i < expr->builtin.count && !list; i++)
        list = list_behind(expr->builtin.args[i]);
    return list;
}

// The list's place starts at its first value, or at the parenthesis before that.
static void propose_type(RuleContext *ctx, Finding *finding, const Expr *list, const char *type) {
    const Loc written = list->macro ? *list->macro : list->loc;
    if (!rule_may_propose(ctx, finding) || !written.source)
        return;
    const char *text = written.source->text, *cast = arena_printf(ctx->arena, "(%s)", type);
    uint32_t at = written.begin;
    if (text[at] == '(')
        rule_propose(ctx, finding, (Loc){written.source, at, at}, cast);
    while (at > 0 && g_ascii_isspace(text[at - 1]))
        at--;
    if (at > 0 && text[at - 1] == '(')
        rule_propose(ctx, finding, (Loc){written.source, at - 1, at - 1}, cast);
}

static void report_list(RuleContext *ctx, const Expr *list, const char *type) {
    Finding *finding = report_expr(
        ctx, list,
        "with no vector type before it, this list is a comma expression that gives only its last value");
    rule_help(ctx, finding, "write the type directly before the values: `(%s)(...)`", type);
    propose_type(ctx, finding, list, type);
}

static unsigned list_length(const Expr *list) {
    return list->kind == EXPR_COMMA ? list_length(list->comma.first) + 1 : 1;
}

// `length((x, y))` and `fmax(v, (a, b))` compile, since the built-ins take scalars too.
static bool check_builtin(RuleContext *ctx, const Expr *call) {
    const bool wants_vectors =
        call->type->kind == TYPE_VECTOR || (call->builtin.builtin->flags & BUILTIN_MIXES_LANES);
    for (unsigned i = 0; wants_vectors && i < call->builtin.count; i++) {
        const Expr *argument = call->builtin.args[i];
        if (is_list(argument) && type_is_number(argument->type))
            report_list(ctx, argument,
                        arena_printf(ctx->arena, "%s%u", argument->type->spelling, list_length(argument)));
    }
    return true;
}

// `v = 1, 2, 3, 4;` assigns the first value and drops the rest.
static bool check_comma(RuleContext *ctx, const Expr *comma) {
    const Expr *first = comma;
    for (; first->kind == EXPR_COMMA; first = first->comma.first)
        if (is_done_for_its_effect(first->comma.second))
            return true;
    if (first->kind != EXPR_ASSIGN || first->type->kind != TYPE_VECTOR ||
        list_length(comma) != first->type->count || !type_is_number(comma->type))
        return true;
    Finding *finding =
        report_expr(ctx, comma, "only the first of these values is assigned, and it fills every lane");
    rule_help(ctx, finding, "write them as `(%s)(...)`", first->type->spelling);
    const Loc values = {comma->loc.source, first->assign.value->loc.begin, comma->loc.end};
    if (rule_may_propose(ctx, finding) && !comma->macro && values.source && values.begin < values.end)
        rule_propose_around(ctx, finding, values, arena_printf(ctx->arena, "(%s)(", first->type->spelling),
                            ")");
    return false;
}

static bool check_expr(const Expr *expr, void *data) {
    if (expr->kind == EXPR_BUILTIN)
        return check_builtin(data, expr);
    if (expr->kind == EXPR_COMMA)
        return check_comma(data, expr);
    const bool fills_lanes = expr->kind == EXPR_CAST && expr->type->kind == TYPE_VECTOR &&
                             expr->operand->type->kind != TYPE_VECTOR;
    const Expr *list = fills_lanes ? list_behind(expr->operand) : NULL;
    if (list)
        report_list(data, list, expr->type->spelling);
    return !list;
}

static void check(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_VECTOR_LITERAL);
    check_expressions(ctx, unit, check_expr);
}

const Rule rule_vector_literal = {
    .id = "vector-literal",
    .severity = SEVERITY_ERROR,
    .proposes_fixes = true,
    .check_unit = check,
    .summary = "a vector literal lacks its type, or has the wrong number of values",
    .explanation = "A vector is written as its type in parentheses and then its values: `(float4)(1, 2, 3, "
                   "4)`. Without the type the list still compiles, as C's comma expression, and its last "
                   "value fills every lane. With the type it needs one value for each lane, or a single "
                   "scalar for all of them.",
    .bad = "kernel void paint(global float4 *pixels) {\n"
           "    pixels[get_global_id(0)] = (1.0f, 0.5f, 0.0f, 1.0f);\n"
           "}\n",
    .good = "kernel void paint(global float4 *pixels) {\n"
            "    pixels[get_global_id(0)] = (float4)(1.0f, 0.5f, 0.0f, 1.0f);\n"
            "}\n",
};
