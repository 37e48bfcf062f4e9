#include "analyzer/ir/walk.h"
#include "rules/language/finding.h"

static bool has_float_lanes(const Type *type, uint64_t size) {
    return type_lane(type)->kind == TYPE_FLOAT && type_lane(type)->size == size;
}

static bool is_widened(const Expr *expr) {
    return expr->kind == EXPR_CAST && has_float_lanes(expr->type, 8) &&
           has_float_lanes(expr->operand->type, 4);
}

static bool find_literal(const Expr *expr, void *data) {
    const Expr **found = data;
    if (!*found && expr->kind == EXPR_CONST && has_float_lanes(expr->type, 8))
        *found = expr;
    return has_float_lanes(expr->type, 8);
}

// Whether it is of type double only through its literals: `-0.5`, `1.0 / n`.
static bool is_double_by_literals(const Expr *expr) {
    if (expr->kind == EXPR_UNARY)
        return is_double_by_literals(expr->unary.operand);
    if (expr->kind == EXPR_BINARY)
        return is_double_by_literals(expr->binary.lhs) && is_double_by_literals(expr->binary.rhs);
    return expr->kind == EXPR_CONST || (expr->kind == EXPR_CAST && type_is_integer(expr->operand->type));
}

static void check_operand(RuleContext *ctx, const Expr *operand) {
    const Expr *literal = NULL;
    if (is_double_by_literals(operand))
        walk_expr(operand, &(Visitor){.expr = find_literal, .data = (void *)&literal});
    Finding *finding =
        literal ? report_expr(ctx, literal, "this literal is a double, so the float beside it is widened")
                : NULL;
    rule_help(ctx, finding, "give the literal the suffix f, or use a constant such as M_PI_F");
}

static void check_pair(RuleContext *ctx, const Expr *a, const Expr *b) {
    if (is_widened(a) || is_widened(b))
        check_operand(ctx, is_widened(a) ? b : a);
}

static bool check_expr(const Expr *expr, void *ctx) {
    if (expr->kind == EXPR_BINARY)
        check_pair(ctx, expr->binary.lhs, expr->binary.rhs);
    else if (expr->kind == EXPR_SELECT)
        check_pair(ctx, expr->select.if_true, expr->select.if_false);
    else if (expr->kind == EXPR_ASSIGN && expr->assign.is_update &&
             has_float_lanes(expr->assign.target->type, 4))
        check_operand(ctx, expr->assign.value);
    return true;
}

static void check(RuleContext *ctx, const Unit *unit) {
    check_expressions(ctx, unit, check_expr);
}

const Rule rule_double_literal = {
    .id = "double-literal",
    .severity = SEVERITY_WARNING,
    .is_opt_in = true,
    .check_unit = check,
    .summary = "a double literal widens single-precision arithmetic",
    .explanation =
        "A literal with no suffix is a double, and the float that it meets is converted to match. Many "
        "GPUs do such arithmetic at a fraction of the speed, and a device without doubles rounds the "
        "literal instead, so results differ between devices. A literal that is only assigned to a "
        "float costs nothing, and is not reported.",
    .bad = "kernel void halve(global float *data) {\n"
           "    data[get_global_id(0)] *= 0.5;\n"
           "}\n",
    .good = "kernel void halve(global float *data) {\n"
            "    data[get_global_id(0)] *= 0.5f;\n"
            "}\n",
};
