#include "analyzer/kernel/witness/code/counted_loop.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"
#include "analyzer/kernel/witness/code/compiler.h"

typedef struct {
    const Stmt *loop;
    bool (*is_constant_place)(const Expr *place, void *data);
    void *data;

    GPtrArray *assigned; // Of Variable: the root of each assignment in a pass.
    bool has_continue;
    bool bound_varies;
} LoopFacts;

static bool note_stmt(const Stmt *stmt, void *data) {
    LoopFacts *facts = data;
    facts->has_continue |= stmt->kind == STMT_CONTINUE;
    return true;
}

static bool note_assignment(const Expr *expr, void *data) {
    if (expr->kind == EXPR_ASSIGN)
        g_ptr_array_add(((LoopFacts *)data)->assigned, (void *)place_root(expr->assign.target));
    return true;
}

static unsigned assignment_count(const LoopFacts *facts, const Variable *variable) {
    unsigned count = 0;
    for (unsigned i = 0; i < facts->assigned->len; i++)
        count += facts->assigned->pdata[i] == variable;
    return count;
}

static const Expr *without_widening(const Expr *expr) {
    while (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT && expr->type->size >= sizeof(int32_t))
        expr = expr->operand;
    return expr;
}

static bool is_positive(const Expr *expr) {
    Scalar value;
    expr = without_widening(expr);
    if (expr->kind == EXPR_BUILTIN) {
        const BuiltinOp op = expr->builtin.builtin->op;
        return op == OP_LOCAL_SIZE || op == OP_GLOBAL_SIZE || op == OP_NUM_GROUPS;
    }
    return expr->type->kind == TYPE_INT && eval_expr(expr, NULL, NULL, &value) && value.i > 0 &&
           value.i <= INT32_MAX;
}

// Whether `expr` always applies `counter op= something positive`.
static bool steps(const Expr *expr, const Variable *counter, BinaryOp op) {
    if (expr && expr->kind == EXPR_COMMA)
        return steps(expr->comma.first, counter, op) || steps(expr->comma.second, counter, op);
    return expr && expr->kind == EXPR_ASSIGN && expr->assign.is_update && expr->assign.op == op &&
           expr->assign.target->kind == EXPR_VARIABLE && expr->assign.target->variable == counter &&
           is_positive(expr->assign.value);
}

static bool every_pass_steps(const LoopFacts *facts, const Expr *side, BinaryOp op) {
    side = without_widening(side);
    const bool is_read = side->kind == EXPR_LOAD || side->kind == EXPR_ASSIGN;
    const Expr *place = side->kind == EXPR_ASSIGN ? side->assign.target : is_read ? side->operand : side;
    // A narrower counter may wrap before it reaches its bound.
    if (!is_read || place->kind != EXPR_VARIABLE || !variable_is_in_cells(place->variable) ||
        place->type->kind != TYPE_INT || place->type->size < sizeof(int32_t) ||
        assignment_count(facts, place->variable) != 1)
        return false;
    const Stmt *body = facts->loop->loop.body;
    bool is_stepped = steps(side, place->variable, op) || steps(facts->loop->loop.step, place->variable, op);
    for (unsigned i = 0; body && body->kind == STMT_BLOCK && !facts->has_continue && i < body->block.count;
         i++)
        is_stepped |=
            body->block.items[i]->kind == STMT_EXPR && steps(body->block.items[i]->expr, place->variable, op);
    return is_stepped;
}

static bool check_bound(const Expr *expr, void *data) {
    LoopFacts *facts = data;
    if (expr->kind == EXPR_LOAD) {
        const Variable *root = place_root(expr->operand);
        facts->bound_varies |= root && variable_is_in_cells(root)
                                   ? assignment_count(facts, root) > 0
                                   : !facts->is_constant_place(expr->operand, facts->data);
    }
    facts->bound_varies |= expr->kind == EXPR_ASSIGN || expr->kind == EXPR_CALL ||
                           (expr->kind == EXPR_BUILTIN && expr->builtin.builtin->kind != BUILTIN_PURE &&
                            expr->builtin.builtin->kind != BUILTIN_WORK_ITEM);
    return true;
}

static bool approaches(LoopFacts *facts, const Expr *counter, BinaryOp step, const Expr *bound) {
    facts->bound_varies = false;
    walk_expr(bound, &(Visitor){.expr = check_bound, .data = facts});
    return !facts->bound_varies && every_pass_steps(facts, counter, step);
}

static bool comes_to_fail(LoopFacts *facts, const Expr *test) {
    if (test->kind != EXPR_BINARY) // `do ... while (0)` wraps many a macro.
        return test->kind == EXPR_CONST && test->constant.u == 0;
    const BinaryOp op = test->binary.op;
    const Expr *lhs = test->binary.lhs, *rhs = test->binary.rhs;
    if (op == BINARY_LOGICAL_AND)
        return comes_to_fail(facts, lhs) || comes_to_fail(facts, rhs);
    if (op < BINARY_LT || op > BINARY_GE || lhs->type->kind != TYPE_INT)
        return false;
    const Expr *low = op <= BINARY_LE ? lhs : rhs, *high = op <= BINARY_LE ? rhs : lhs;
    // Without a sign, `i >= 0` always holds, and so does `i <= n - 1` when n is 0.
    const bool is_sound = lhs->type->is_signed || op == BINARY_LT || op == BINARY_GT;
    return ((is_sound || is_positive(high)) && approaches(facts, low, BINARY_ADD, high)) ||
           (is_sound && approaches(facts, high, BINARY_SUB, low));
}

bool loop_is_counted(const Stmt *loop, bool (*is_constant_place)(const Expr *place, void *data), void *data) {
    g_autoptr(GPtrArray) assigned = g_ptr_array_new();
    LoopFacts facts = {loop, is_constant_place, data, .assigned = assigned};
    const Visitor visitor = {note_stmt, note_assignment, &facts};
    walk_expr(loop->loop.condition, &visitor);
    walk_expr(loop->loop.step, &visitor);
    walk_stmt(loop->loop.body, &visitor);
    return loop->loop.condition && comes_to_fail(&facts, loop->loop.condition);
}
