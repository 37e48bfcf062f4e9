// Unary, binary, assignment and conditional operators.
#include "analyzer/frontend/lower/internal.h"
#include "analyzer/ir/walk.h"

static const Type *promoted(const Type *type) {
    const Type *plain_int = type_int(sizeof(int32_t), true);
    return type_is_integer(type) && type->size < plain_int->size ? plain_int : type;
}

static const Expr *lower_target(Lowerer *lowerer, Node *node) {
    const Expr *target = lower_expr(lowerer, node);
    if (expr_is_place(target))
        return target;
    // A compound literal, or something opaque.
    const Type *pointer = pointer_type(lowerer, target->type, SPACE_PRIVATE);
    return build_operation(lowerer, EXPR_DEREF, target->type, build_address(lowerer, target, pointer));
}

static Expr *new_assignment(Lowerer *lowerer, Node *node) {
    const Expr *target = lower_target(lowerer, node->first);
    Expr *expr = new_expr(lowerer, EXPR_ASSIGN, target->type, node);
    expr->assign.target = target;
    expr->assign.operation_type = target->type;
    return expr;
}

static const Expr *lower_step(Lowerer *lowerer, Node *node, BinaryOp op, bool yields_old_value) {
    Expr *expr = new_assignment(lowerer, node);
    const Type *type = promoted(expr->type);
    const Type *step = type_is_number(type_lane(type)) ? type : type_int(sizeof(int32_t), true);
    expr->assign.value = build_number(lowerer, step, 1, expr);
    expr->assign.is_update = true;
    expr->assign.yields_old_value = yields_old_value;
    expr->assign.op = op;
    expr->assign.operation_type = type;
    return expr;
}

static const Expr *lower_arithmetic_unary(Lowerer *lowerer, Node *node, UnaryOp op) {
    Expr *expr = new_expr(lowerer, EXPR_UNARY, value_type(lowerer, node), node);
    expr->unary.op = op;
    expr->unary.operand = lower_value(lowerer, node->first);
    return expr;
}

static bool is_function(const Node *node) {
    const enum CXTypeKind kind = node_canonical_type(node).kind;
    return kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
}

// A function is always its own address in the IR, so `*` and `&` leave it as it is.
static const Expr *lower_deref(Lowerer *lowerer, Node *node) {
    const Expr *pointer = lower_value(lowerer, node->first);
    if (pointer->type->kind != TYPE_POINTER || is_function(node))
        return pointer;
    Expr *expr = new_expr(lowerer, EXPR_DEREF, pointer->type->element, node);
    expr->operand = pointer;
    return expr;
}

static const Expr *lower_address(Lowerer *lowerer, Node *node) {
    const Expr *operand = lower_expr(lowerer, node->first);
    if (is_function(node->first) && !expr_is_place(operand))
        return operand;
    const Expr *address = build_address(lowerer, operand, value_type(lowerer, node));
    if (address->kind != EXPR_ADDRESS)
        return address;
    Expr *expr = new_expr(lowerer, EXPR_ADDRESS, address->type, node);
    expr->operand = address->operand;
    return expr;
}

const Expr *lower_unary(Lowerer *lowerer, Node *node) {
    switch (clang_getCursorUnaryOperatorKind(node->cursor)) {
    case CXUnaryOperator_PostInc:
        return lower_step(lowerer, node, BINARY_ADD, true);
    case CXUnaryOperator_PostDec:
        return lower_step(lowerer, node, BINARY_SUB, true);
    case CXUnaryOperator_PreInc:
        return lower_step(lowerer, node, BINARY_ADD, false);
    case CXUnaryOperator_PreDec:
        return lower_step(lowerer, node, BINARY_SUB, false);
    case CXUnaryOperator_AddrOf:
        return lower_address(lowerer, node);
    case CXUnaryOperator_Deref:
        return lower_deref(lowerer, node);
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension:
        return lower_expr(lowerer, node->first);
    case CXUnaryOperator_Minus:
        return lower_arithmetic_unary(lowerer, node, UNARY_NEGATE);
    case CXUnaryOperator_Not:
        return lower_arithmetic_unary(lowerer, node, UNARY_COMPLEMENT);
    case CXUnaryOperator_LNot:
        return lower_arithmetic_unary(lowerer, node, UNARY_NOT);
    default:
        return lower_opaque(lowerer, node, "this operator");
    }
}

static bool is_shift(BinaryOp op) {
    return op == BINARY_SHL || op == BINARY_SHR;
}

static const Expr *lower_update(Lowerer *lowerer, Node *node, BinaryOp op) {
    Expr *expr = new_assignment(lowerer, node);
    const Expr *value = lower_value(lowerer, node->last);
    expr->assign.is_update = true;
    expr->assign.op = op;
    if (is_shift(op))
        expr->assign.operation_type = promoted(expr->type);
    else if (expr->type->kind == TYPE_VECTOR)
        value = build_conversion(lowerer, value, expr->type);
    else if (expr->type->kind != TYPE_POINTER) // Clang has brought the right side to the common type.
        expr->assign.operation_type = value->type;
    expr->assign.value = value;
    return expr;
}

static const Expr *lower_operation(Lowerer *lowerer, Node *node, BinaryOp op) {
    const Expr *lhs = lower_value(lowerer, node->first);
    const Expr *rhs = lower_value(lowerer, node->last);
    Expr *expr = new_expr(lowerer, EXPR_BINARY, value_type(lowerer, node), node);
    const bool moves_pointer = expr->type->kind == TYPE_POINTER;
    const bool is_logical = op == BINARY_LOGICAL_AND || op == BINARY_LOGICAL_OR;
    const bool is_reversed = moves_pointer && rhs->type->kind == TYPE_POINTER;
    if (!moves_pointer && !is_logical && !is_shift(op))
        rhs = build_conversion(lowerer, rhs, lhs->type);
    expr->binary.op = op;
    expr->binary.lhs = is_reversed ? rhs : lhs;
    expr->binary.rhs = is_reversed ? lhs : rhs;
    return expr;
}

static const Expr *lower_assignment(Lowerer *lowerer, Node *node) {
    Expr *expr = new_assignment(lowerer, node);
    expr->assign.value = build_conversion(lowerer, lower_value(lowerer, node->last), expr->type);
    return expr;
}

static const Expr *lower_comma(Lowerer *lowerer, Node *node) {
    const Expr *first = lower_value(lowerer, node->first);
    const Expr *second = lower_value(lowerer, node->last);
    Expr *expr = new_expr(lowerer, EXPR_COMMA, second->type, node);
    expr->comma.first = first;
    expr->comma.second = second;
    return expr;
}

const Expr *lower_binary(Lowerer *lowerer, Node *node) {
    static const struct {
        enum CXBinaryOperatorKind plain, update;
    } operators[] = {
        [BINARY_ADD] = {CXBinaryOperator_Add, CXBinaryOperator_AddAssign},
        [BINARY_SUB] = {CXBinaryOperator_Sub, CXBinaryOperator_SubAssign},
        [BINARY_MUL] = {CXBinaryOperator_Mul, CXBinaryOperator_MulAssign},
        [BINARY_DIV] = {CXBinaryOperator_Div, CXBinaryOperator_DivAssign},
        [BINARY_REM] = {CXBinaryOperator_Rem, CXBinaryOperator_RemAssign},
        [BINARY_SHL] = {CXBinaryOperator_Shl, CXBinaryOperator_ShlAssign},
        [BINARY_SHR] = {CXBinaryOperator_Shr, CXBinaryOperator_ShrAssign},
        [BINARY_AND] = {CXBinaryOperator_And, CXBinaryOperator_AndAssign},
        [BINARY_OR] = {CXBinaryOperator_Or, CXBinaryOperator_OrAssign},
        [BINARY_XOR] = {CXBinaryOperator_Xor, CXBinaryOperator_XorAssign},
        [BINARY_EQ] = {.plain = CXBinaryOperator_EQ},
        [BINARY_NE] = {.plain = CXBinaryOperator_NE},
        [BINARY_LT] = {.plain = CXBinaryOperator_LT},
        [BINARY_LE] = {.plain = CXBinaryOperator_LE},
        [BINARY_GT] = {.plain = CXBinaryOperator_GT},
        [BINARY_GE] = {.plain = CXBinaryOperator_GE},
        [BINARY_LOGICAL_AND] = {.plain = CXBinaryOperator_LAnd},
        [BINARY_LOGICAL_OR] = {.plain = CXBinaryOperator_LOr},
    };
    const enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(node->cursor);
    if (kind == CXBinaryOperator_Assign)
        return lower_assignment(lowerer, node);
    if (kind == CXBinaryOperator_Comma)
        return lower_comma(lowerer, node);
    for (size_t op = 0; op < G_N_ELEMENTS(operators) && kind != CXBinaryOperator_Invalid; op++) {
        if (kind == operators[op].plain)
            return lower_operation(lowerer, node, (BinaryOp)op);
        if (kind == operators[op].update)
            return lower_update(lowerer, node, (BinaryOp)op);
    }
    return lower_opaque(lowerer, node, "this operator");
}

static const Expr *finish_select(Lowerer *lowerer, Node *node, const Expr *condition, const Expr *if_true) {
    const Expr *if_false = lower_value(lowerer, node->last);
    Expr *expr = new_expr(lowerer, EXPR_SELECT, value_type(lowerer, node), node);
    expr->select.condition = condition;
    expr->select.if_true = build_conversion(lowerer, if_true, expr->type);
    expr->select.if_false = build_conversion(lowerer, if_false, expr->type);
    return expr;
}

const Expr *lower_select(Lowerer *lowerer, Node *node) {
    if (node->count != 3)
        return lower_opaque(lowerer, node, NOT_COMPILED);
    const Expr *condition = lower_value(lowerer, node->first);
    return finish_select(lowerer, node, condition, lower_value(lowerer, node->first->next));
}

const Expr *lower_binary_conditional(Lowerer *lowerer, Node *node) {
    const Expr *temporary = build_temporary(lowerer, lower_value(lowerer, node->first));
    const Expr *select =
        finish_select(lowerer, node, build_value(lowerer, temporary), build_value(lowerer, temporary));
    return build_with_temporary(lowerer, temporary, select);
}
