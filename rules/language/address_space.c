#include "rules/language/finding.h"

static bool is_in_constant_memory(const Expr *place) {
    if (place->kind == EXPR_FIELD)
        return is_in_constant_memory(place->field.base);
    if (place->kind == EXPR_SWIZZLE)
        return is_in_constant_memory(place->swizzle.base);
    if (place->kind == EXPR_DEREF)
        return place->operand->type->space == SPACE_CONSTANT;
    if (place->kind == EXPR_INDEX)
        return place->index.base->type->space == SPACE_CONSTANT;
    return place->kind == EXPR_VARIABLE && place->variable->space == SPACE_CONSTANT;
}

// Clang refuses most stores to constant memory, but not those to a lane of a vector.
static bool check_store(const Expr *expr, void *data) {
    RuleContext *ctx = data;
    if (expr->kind != EXPR_ASSIGN || !is_in_constant_memory(expr->assign.target))
        return true;
    Finding *finding = report_expr(ctx, expr, "this stores to constant memory, which is read-only");
    rule_help(ctx, finding, "make the data a `global` buffer, or change a private copy");
    return true;
}

static void check(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_ADDRESS_SPACE);
    check_expressions(ctx, unit, check_store);
}

const Rule rule_address_space = {
    .id = "address-space",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "an address space qualifier is wrong, missing or out of place",
    .explanation = "Global, local, constant and private memory are separate, and a pointer to one cannot "
                   "point to another. Before OpenCL C 2.0, a pointer with no qualifier is private, and a "
                   "variable at file scope must be `constant`. A `local` variable is declared at the top "
                   "level of a kernel, with no initialiser. Constant memory cannot be written.",
    .bad = "void clear(local float *slot) { *slot = 0.0f; }\n"
           "kernel void clear_all(global float *data) { clear(data + get_global_id(0)); }\n",
    .good = "void clear(global float *slot) { *slot = 0.0f; }\n"
            "kernel void clear_all(global float *data) { clear(data + get_global_id(0)); }\n",
};
