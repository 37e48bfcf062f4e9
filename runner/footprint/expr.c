// runner/footprint/expr.c: expressions, and what a condition says about the variables in it.
#include "analyzer/ir/eval.h"
#include "runner/footprint/estimate.h"

static Range estimate_place(EstimateFrame *frame, const Expr *place) {
    if (place->kind == EXPR_DEREF)
        return estimate_expr(frame, place->operand);
    if (place->kind == EXPR_SWIZZLE)
        return estimate_place(frame, place->swizzle.base);
    if (place->kind == EXPR_INDEX) {
        const Range base = estimate_expr(frame, place->index.base);
        return range_binary(BINARY_ADD, place->index.base->type, base,
                            estimate_expr(frame, place->index.index));
    }
    if (place->kind != EXPR_FIELD)
        return range_any(type_void());
    Range address = estimate_place(frame, place->field.base);
    address.low += (double)place->field.field->offset;
    address.high += (double)place->field.field->offset;
    return address;
}

static Range estimate_load(EstimateFrame *frame, const Expr *load) {
    const Range *variable = estimate_variable(frame, load->operand);
    if (variable)
        return *variable;
    const Range address = estimate_place(frame, load->operand);
    estimate_access(frame, address, (double)load->type->size, FOOTPRINT_READ);
    // This finds constants, and the fields and lanes of the kernel's own arguments.
    const Launch none = {0};
    Scalar value;
    if (!address.buffer &&
        eval_in_launch(load, frame->estimator->depth ? &none : frame->estimator->launch, &value))
        return range_of(load->type, value);
    return range_any(load->type);
}

static Range estimate_assign(EstimateFrame *frame, const Expr *expr) {
    const Type *type = expr->assign.target->type;
    Range value = estimate_expr(frame, expr->assign.value);
    Range *variable = estimate_variable(frame, expr->assign.target);
    if (!variable) {
        estimate_escape(frame, value);
        estimate_access(frame, estimate_place(frame, expr->assign.target), (double)type->size,
                        FOOTPRINT_WRITE | (expr->assign.is_update ? FOOTPRINT_READ : 0));
        return expr->assign.is_update ? range_any(type) : value;
    }
    const Range old = *variable;
    if (expr->assign.is_update) {
        const Type *wide = expr->assign.operation_type;
        value = range_convert(wide, type,
                              range_binary(expr->assign.op, wide, range_convert(type, wide, old), value));
    }
    *variable = value;
    return expr->assign.yields_old_value ? old : value;
}

// Branches

static void narrow_operand(EstimateFrame *frame, const Expr *operand, BinaryOp op, Range bound) {
    while (operand->kind == EXPR_CAST && type_is_integer(operand->operand->type))
        operand = operand->operand;
    Range *variable = operand->kind == EXPR_LOAD ? estimate_variable(frame, operand->operand) : NULL;
    if (variable && type_is_integer(operand->type))
        *variable = range_narrow(*variable, op, bound);
}

static void narrow_comparison(EstimateFrame *frame, const Expr *expr, bool holds, Range lhs, Range rhs) {
    static const struct {
        BinaryOp negated, mirrored;
    } kin[] = {
        [BINARY_EQ] = {BINARY_NE, BINARY_EQ}, [BINARY_NE] = {BINARY_EQ, BINARY_NE},
        [BINARY_LT] = {BINARY_GE, BINARY_GT}, [BINARY_LE] = {BINARY_GT, BINARY_GE},
        [BINARY_GT] = {BINARY_LE, BINARY_LT}, [BINARY_GE] = {BINARY_LT, BINARY_LE},
    };
    const BinaryOp op = holds ? expr->binary.op : kin[expr->binary.op].negated;
    narrow_operand(frame, expr->binary.lhs, op, rhs);
    narrow_operand(frame, expr->binary.rhs, kin[op].mirrored, lhs);
}

static bool is_logical(const Expr *expr) {
    return expr->kind == EXPR_BINARY && expr->type->kind != TYPE_VECTOR &&
           (expr->binary.op == BINARY_LOGICAL_AND || expr->binary.op == BINARY_LOGICAL_OR);
}

static Range *split_on_value(EstimateFrame *frame, const Expr *condition) {
    const bool compares = condition->kind == EXPR_BINARY && binary_is_comparison(condition->binary.op);
    const Range lhs = estimate_expr(frame, compares ? condition->binary.lhs : condition);
    const Range rhs = compares ? estimate_expr(frame, condition->binary.rhs) : lhs;
    const Range value =
        compares ? range_binary(condition->binary.op, condition->binary.lhs->type, lhs, rhs) : lhs;
    if (!range_may_be_false(value))
        return NULL;
    if (!range_may_be_true(value))
        return g_steal_pointer(&frame->now);
    Range *if_true = estimate_copy_state(frame);
    if (compares)
        narrow_comparison(frame, condition, false, lhs, rhs);
    Range *if_false = estimate_swap_state(&frame->now, if_true);
    if (compares)
        narrow_comparison(frame, condition, true, lhs, rhs);
    return if_false;
}

Range *estimate_split(EstimateFrame *frame, const Expr *condition) {
    if (!frame->now)
        return NULL;
    if (!is_logical(condition))
        return split_on_value(frame, condition);
    Range *if_false = estimate_split(frame, condition->binary.lhs);
    if (condition->binary.op == BINARY_LOGICAL_AND) {
        estimate_merge_state(frame, &if_false, estimate_split(frame, condition->binary.rhs));
        return if_false;
    }
    Range *if_true = estimate_swap_state(&frame->now, if_false);
    if_false = estimate_split(frame, condition->binary.rhs);
    estimate_merge_state(frame, &frame->now, if_true);
    return if_false;
}

static Range estimate_logical(EstimateFrame *frame, const Expr *expr) {
    Range *if_false = estimate_split(frame, expr);
    const Range value = {if_false == NULL, frame->now != NULL, NULL};
    estimate_merge_state(frame, &frame->now, if_false);
    return value;
}

static Range estimate_select(EstimateFrame *frame, const Expr *expr) {
    Range *if_false = estimate_split(frame, expr->select.condition);
    const bool takes_first = frame->now != NULL, takes_second = if_false != NULL;
    const Range first = estimate_expr(frame, expr->select.if_true);
    Range *if_true = estimate_swap_state(&frame->now, if_false);
    const Range second = estimate_expr(frame, expr->select.if_false);
    estimate_merge_state(frame, &frame->now, if_true);
    return !takes_first ? second : !takes_second ? first : range_join(first, second);
}

Range estimate_unknown(EstimateFrame *frame, const Expr *expr, const Expr *const *parts, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (parts[i])
            estimate_escape(frame, estimate_expr(frame, parts[i]));
    return range_any(expr->type);
}

static Range estimate_binary(EstimateFrame *frame, const Expr *expr) {
    if (is_logical(expr))
        return estimate_logical(frame, expr);
    const Range lhs = estimate_expr(frame, expr->binary.lhs);
    return range_binary(expr->binary.op, expr->binary.lhs->type, lhs, estimate_expr(frame, expr->binary.rhs));
}

Range estimate_expr(EstimateFrame *frame, const Expr *expr) {
    if (!frame->now || --frame->estimator->steps_left < 0)
        return range_any(expr->type);
    switch (expr->kind) {
    case EXPR_CONST:
        return range_of(expr->type, expr->constant);
    case EXPR_LOAD:
        return estimate_load(frame, expr);
    case EXPR_ADDRESS:
        return estimate_place(frame, expr->operand);
    case EXPR_CAST:
        return range_convert(expr->operand->type, expr->type, estimate_expr(frame, expr->operand));
    case EXPR_UNARY:
        return range_unary(expr->unary.op, expr->unary.operand->type,
                           estimate_expr(frame, expr->unary.operand));
    case EXPR_BINARY:
        return estimate_binary(frame, expr);
    case EXPR_ASSIGN:
        return estimate_assign(frame, expr);
    case EXPR_SELECT:
        return estimate_select(frame, expr);
    case EXPR_COMMA:
        estimate_expr(frame, expr->comma.first);
        return estimate_expr(frame, expr->comma.second);
    case EXPR_CALL:
        return estimate_call(frame, expr);
    case EXPR_BUILTIN:
        return estimate_builtin(frame, expr);
    case EXPR_BLOCK:
        estimate_stmt(frame, expr->block.body);
        return expr->block.result ? estimate_expr(frame, expr->block.result) : range_any(expr->type);
    case EXPR_BITCAST:
        return estimate_unknown(frame, expr, &expr->operand, 1);
    case EXPR_FIELD:
        return estimate_unknown(frame, expr, &expr->field.base, 1);
    case EXPR_SWIZZLE:
        return estimate_unknown(frame, expr, &expr->swizzle.base, 1);
    case EXPR_VECTOR:
    case EXPR_AGGREGATE:
        return estimate_unknown(frame, expr, expr->list.items, expr->list.count);
    case EXPR_OPAQUE:
        return estimate_unknown(frame, expr, expr->opaque.parts, expr->opaque.count);
    case EXPR_VARIABLE:
    case EXPR_DEREF:
    case EXPR_INDEX:
    case EXPR_STRING:
    case EXPR_FUNCTION:
    case EXPR_OLD:
    case EXPR_FOLD:
        return range_any(expr->type);
    }
    g_assert_not_reached();
}
