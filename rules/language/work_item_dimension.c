// Follows constants into the work-item functions: through variables, counted loops and helpers' parameters.
#include "analyzer/ir/eval.h"
#include "analyzer/ir/operands.h"
#include "analyzer/ir/summary.h"
#include "rules/language/finding.h"

#include <inttypes.h>

enum { MAX_TRIPS = MAX_DIMENSIONS + 2, MAX_CALL_DEPTH = 8, MAX_STEPS = 100000 };

typedef struct {
    RuleContext *ctx;
    GHashTable *findings; // From a query to its Finding, or to NULL if its macro's finding covers it.
    unsigned steps;
} DimensionSearch;

typedef struct {
    bool is_assigned;
    bool is_known;
    Scalar value;
} ConstantSlot;

typedef struct ConstantFrame {
    DimensionSearch *search;
    const Function *function;
    ConstantSlot *slots; // One for each of its variables.
    const Expr *call;    // What led here from `caller`, or NULL.
    const struct ConstantFrame *caller;
    unsigned depth;
    bool has_left; // By a jump, so the rest of the block is not reached.
} ConstantFrame;

static bool is_query(const Expr *expr) {
    return expr->kind == EXPR_BUILTIN && expr->builtin.builtin->kind == BUILTIN_WORK_ITEM &&
           expr->builtin.count == 1;
}

// Nearly every function passes a plain 0, 1 or 2, and needs no closer look.
static bool may_ask_beyond(const Function *function) {
    Dimensions asked = 0;
    for (unsigned op = 0; op <= LAST_QUERY_OP; op++)
        asked |= function->summary->asked[op];
    return asked & DIMENSION_BEYOND;
}

// NULL for what cannot be followed: anything but an integer that only its own function can change.
static ConstantSlot *slot_of(const ConstantFrame *frame, const Variable *variable) {
    const bool is_followed =
        variable->storage != STORAGE_STATIC && !variable->is_address_taken && type_is_integer(variable->type);
    return is_followed ? &frame->slots[variable->index] : NULL;
}

static ConstantSlot *slot_at(const ConstantFrame *frame, const Expr *place) {
    return place->kind == EXPR_VARIABLE ? slot_of(frame, place->variable) : NULL;
}

static bool read_slot(const Expr *expr, void *data, Scalar *result) {
    // A dimension that is tested against it cannot pass its largest value.
    if (expr->kind == EXPR_BUILTIN && expr->builtin.builtin->op == OP_WORK_DIM) {
        result->u = MAX_DIMENSIONS;
        return true;
    }
    const ConstantSlot *slot = expr->kind == EXPR_LOAD ? slot_at(data, expr->operand) : NULL;
    if (slot)
        *result = slot->value;
    return slot && slot->is_known;
}

static bool evaluate(ConstantFrame *frame, const Expr *expr, Scalar *result) {
    return expr && type_is_integer(expr->type) && eval_expr(expr, read_slot, frame, result);
}

static void bind(ConstantSlot *slot, ConstantFrame *scope, const Expr *value) {
    if (slot && !slot->is_assigned)
        slot->is_known = evaluate(scope, value, &slot->value);
}

static bool note_assignment(const Expr *expr, void *data) {
    ConstantSlot *slot = expr->kind == EXPR_ASSIGN ? slot_at(data, expr->assign.target) : NULL;
    if (slot)
        slot->is_assigned = true;
    return true;
}

static void check_query(ConstantFrame *frame, const Expr *query) {
    RuleContext *ctx = frame->search->ctx;
    Scalar dimension;
    if (!evaluate(frame, query->builtin.args[0], &dimension) || dimension.u < MAX_DIMENSIONS ||
        g_hash_table_contains(frame->search->findings, query))
        return;

    const BuiltinOp op = query->builtin.builtin->op;
    const bool is_size = op == OP_GLOBAL_SIZE || op == OP_LOCAL_SIZE || op == OP_NUM_GROUPS;
    enter_function(ctx, frame->function);
    Finding *finding = report_expr(
        ctx, query,
        arena_printf(ctx->arena, "there is no dimension %" PRId32 ", so this call of %s always gives %d",
                     (int32_t)dimension.i, query->builtin.name, is_size));
    g_hash_table_insert(frame->search->findings, (void *)query, finding);
    if (!finding)
        return;
    for (const ConstantFrame *callee = frame; callee->call; callee = callee->caller)
        rule_relate(ctx, finding, callee->call->loc, "through this call of '%s'", callee->function->name);
    rule_help(ctx, finding, "count from zero: x is 0, y is 1 and z is 2");
}

static bool visit_stmt(const Stmt *stmt, void *data);
static bool visit_expr(const Expr *expr, void *data);

static void run_stmt(ConstantFrame *frame, const Stmt *stmt) {
    walk_stmt(stmt, &(Visitor){.stmt = visit_stmt, .expr = visit_expr, .data = frame});
}

static void run_expr(ConstantFrame *frame, const Expr *expr) {
    walk_expr(expr, &(Visitor){.stmt = visit_stmt, .expr = visit_expr, .data = frame});
}

// Whatever jump it ends in, what follows it may still be reached.
static void run_perhaps(ConstantFrame *frame, const Stmt *stmt) {
    run_stmt(frame, stmt);
    frame->has_left = false;
}

static void run_function(DimensionSearch *search, const Function *function, ConstantFrame *caller,
                         const Expr *call) {
    if (!may_ask_beyond(function) || (caller && caller->depth == MAX_CALL_DEPTH))
        return;
    g_autofree ConstantSlot *slots = g_new0(ConstantSlot, function->variable_count);
    ConstantFrame frame = {.search = search,
                           .function = function,
                           .slots = slots,
                           .call = call,
                           .caller = caller,
                           .depth = caller ? caller->depth + 1 : 0};
    walk_stmt(function->body, &(Visitor){.expr = note_assignment, .data = &frame});
    for (unsigned i = 0; call && i < MIN(call->call.count, function->param_count); i++)
        bind(slot_of(&frame, function->variables[i]), caller, call->call.args[i]);
    run_stmt(&frame, function->body);
}

static bool visit_expr(const Expr *expr, void *data) {
    ConstantFrame *frame = data;
    Scalar condition;
    if (is_query(expr))
        check_query(frame, expr);
    if (expr->kind == EXPR_CALL && expr->call.function)
        run_function(frame->search, expr->call.function, frame, expr);
    if (expr->kind == EXPR_SELECT && evaluate(frame, expr->select.condition, &condition)) {
        run_expr(frame, condition.u ? expr->select.if_true : expr->select.if_false);
        return false;
    }
    const bool can_skip = expr->kind == EXPR_BINARY &&
                          (expr->binary.op == BINARY_LOGICAL_AND || expr->binary.op == BINARY_LOGICAL_OR);
    return !can_skip || !evaluate(frame, expr->binary.lhs, &condition) ||
           (condition.u != 0) == (expr->binary.op == BINARY_LOGICAL_AND);
}

static void run_branch(ConstantFrame *frame, const Stmt *stmt) {
    Scalar condition;
    if (evaluate(frame, stmt->branch.condition, &condition)) {
        run_stmt(frame, condition.u ? stmt->branch.then : stmt->branch.otherwise);
        return;
    }
    run_expr(frame, stmt->branch.condition);
    run_perhaps(frame, stmt->branch.then);
    run_perhaps(frame, stmt->branch.otherwise);
}

typedef struct {
    const Variable *counter;
    bool is_irregular; // The body changes the counter, or may leave the loop.
} LoopScan;

static bool note_exit(const Stmt *stmt, void *data) {
    LoopScan *scan = data;
    scan->is_irregular |= stmt->kind == STMT_BREAK || stmt->kind == STMT_RETURN || stmt->kind == STMT_GOTO;
    return true;
}

static bool assigns(const Expr *expr, const Variable *variable) {
    return expr->kind == EXPR_ASSIGN && place_root(expr->assign.target) == variable;
}

static bool note_change(const Expr *expr, void *data) {
    LoopScan *scan = data;
    scan->is_irregular |= assigns(expr, scan->counter);
    return true;
}

// The variable that only the step of a `for` loop changes, or NULL.
static const Variable *counter_of(const ConstantFrame *frame, const Stmt *loop) {
    const Expr *step = loop->loop.step;
    if (!step || step->kind != EXPR_ASSIGN || !step->assign.is_update || !slot_at(frame, step->assign.target))
        return NULL;
    LoopScan scan = {.counter = step->assign.target->variable};
    walk_stmt(loop->loop.body, &(Visitor){.stmt = note_exit, .expr = note_change, .data = &scan});
    return scan.is_irregular ? NULL : scan.counter;
}

// What a loop's first clause sets `counter` to, or NULL.
static const Expr *first_value(const Stmt *init, const Variable *counter) {
    if (init && init->kind == STMT_BLOCK && init->block.count == 1)
        return first_value(init->block.items[0], counter);
    if (init && init->kind == STMT_DECLARE && init->variable == counter)
        return counter->init;
    const bool sets_it =
        init && init->kind == STMT_EXPR && assigns(init->expr, counter) && !init->expr->assign.is_update;
    return sets_it ? init->expr->assign.value : NULL;
}

static void run_trips(ConstantFrame *frame, const Stmt *loop, const Variable *counter) {
    ConstantSlot *slot = slot_of(frame, counter);
    const Expr *step = loop->loop.step;
    Scalar goes_on;
    Scalar stride;
    slot->is_known = evaluate(frame, first_value(loop->loop.init, counter), &slot->value);
    for (unsigned trip = 0; trip < MAX_TRIPS && slot->is_known; trip++) {
        if (!evaluate(frame, loop->loop.condition, &goes_on) || !goes_on.u)
            break;
        run_perhaps(frame, loop->loop.body);
        slot->is_known = evaluate(frame, step->assign.value, &stride) &&
                         eval_binary(step->assign.op, counter->type, slot->value, stride, &slot->value);
    }
    slot->is_known = false;
}

static void run_loop(ConstantFrame *frame, const Stmt *loop) {
    Scalar goes_on;
    run_stmt(frame, loop->loop.init);
    run_expr(frame, loop->loop.condition);
    if (!loop->loop.tests_last && evaluate(frame, loop->loop.condition, &goes_on) && !goes_on.u)
        return;
    run_perhaps(frame, loop->loop.body);
    run_expr(frame, loop->loop.step);
    const Variable *counter = counter_of(frame, loop);
    if (counter)
        run_trips(frame, loop, counter);
}

static void run_switch(ConstantFrame *frame, const Stmt *stmt) {
    Scalar value;
    const Type *type = stmt->choice.value->type;
    const bool is_known = evaluate(frame, stmt->choice.value, &value);
    bool is_matched = false;
    for (unsigned i = 0; is_known && i < stmt->choice.arm_count; i++)
        is_matched |= switch_arm_takes(&stmt->choice.arms[i], type, value);
    run_expr(frame, stmt->choice.value);
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        const SwitchArm *arm = &stmt->choice.arms[i];
        if (!is_known || (is_matched ? switch_arm_takes(arm, type, value) : arm->is_default))
            run_perhaps(frame, arm->body);
    }
}

static bool visit_stmt(const Stmt *stmt, void *data) {
    ConstantFrame *frame = data;
    frame->has_left &= stmt->kind != STMT_LABEL;
    if (frame->has_left || frame->search->steps++ > MAX_STEPS)
        return false;
    switch (stmt->kind) {
    case STMT_DECLARE:
        bind(slot_of(frame, stmt->variable), frame, stmt->variable->init);
        return true;
    case STMT_IF:
        run_branch(frame, stmt);
        return false;
    case STMT_LOOP:
        run_loop(frame, stmt);
        return false;
    case STMT_SWITCH:
        run_switch(frame, stmt);
        return false;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
    case STMT_GOTO:
        frame->has_left = true;
        return true;
    case STMT_BLOCK:
    case STMT_EXPR:
    case STMT_LABEL:
    case STMT_OPAQUE:
        return true;
    }
    g_assert_not_reached();
}

static void check(RuleContext *ctx, const Unit *unit) {
    DimensionSearch search = {
        .ctx = ctx,
        .findings = arena_hash_table(ctx->arena, NULL, NULL),
    };
    for (unsigned i = 0; i < unit->functions->len; i++) {
        search.steps = 0;
        run_function(&search, unit->functions->pdata[i], NULL, NULL);
    }
}

const Rule rule_work_item_dimension = {
    .id = "work-item-dimension",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "a work-item function is asked for a dimension above 2",
    .explanation = "The dimensions of a launch are 0, 1 and 2. For any other, the id functions give 0 and "
                   "the size functions give 1, so the kernel compiles and runs but every work-item "
                   "computes the same thing along that axis. The usual cause is counting from one.",
    .bad = "kernel void layers(global uint *out) {\n"
           "    out[get_global_id(0)] = get_global_size(3);\n"
           "}\n",
    .good = "kernel void layers(global uint *out) {\n"
            "    out[get_global_id(0)] = get_global_size(2);\n"
            "}\n",
};
