// runner/footprint/stmt.c: statements.
#include "analyzer/ir/walk.h"
#include "runner/footprint/estimate.h"

enum { MAX_UNSURE_ROUNDS = 64 }; // Of a loop that data may have ended.

static bool havoc_assigned(const Expr *expr, void *frame) {
    Range *variable = expr->kind == EXPR_ASSIGN ? estimate_variable(frame, expr->assign.target) : NULL;
    if (variable) {
        const Range any = range_any(expr->assign.target->type);
        *variable = (Range){any.low, any.high, variable->buffer};
    }
    return true;
}

static void estimate_iteration(EstimateFrame *frame, const Stmt *loop, bool tests) {
    if (tests && loop->loop.condition)
        estimate_merge_state(frame, &frame->after_break, estimate_split(frame, loop->loop.condition));
    estimate_stmt(frame, loop->loop.body);
    estimate_merge_state(frame, &frame->now, g_steal_pointer(&frame->after_continue));
    if (loop->loop.step)
        estimate_expr(frame, loop->loop.step);
}

static void estimate_loop(EstimateFrame *frame, const Stmt *loop) {
    Range *outer_break = g_steal_pointer(&frame->after_break);
    Range *outer_continue = g_steal_pointer(&frame->after_continue);
    estimate_stmt(frame, loop->loop.init);
    estimate_iteration(frame, loop, !loop->loop.tests_last);
    for (unsigned unsure = 0;
         frame->now && unsure < MAX_UNSURE_ROUNDS && --frame->estimator->steps_left > 0;) {
        estimate_iteration(frame, loop, true);
        unsure += frame->after_break || frame->has_result;
    }
    if (frame->now) {
        // One round in which all that the loop changes may be anything stands for the rest.
        walk_stmt(loop, &(Visitor){.expr = havoc_assigned, .data = frame});
        estimate_iteration(frame, loop, true);
    }
    g_free(estimate_swap_state(&frame->now, estimate_swap_state(&frame->after_break, outer_break)));
    frame->after_continue = outer_continue;
}

static bool arm_may_match(const SwitchArm *arm, Range value) {
    for (unsigned i = 0; i < arm->case_count; i++)
        if ((double)arm->cases[i].first <= value.high && (double)arm->cases[i].last >= value.low)
            return true;
    return false;
}

static void estimate_switch(EstimateFrame *frame, const Stmt *stmt) {
    const Range value = estimate_expr(frame, stmt->choice.value);
    bool may_miss = true, has_default = false;
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        may_miss &= !range_is_point(value) || !arm_may_match(&stmt->choice.arms[i], value);
        has_default |= stmt->choice.arms[i].is_default;
    }
    Range *outer_break = g_steal_pointer(&frame->after_break);
    const EstimateFrame entry = {.function = frame->function, .now = g_steal_pointer(&frame->now)};
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        const SwitchArm *arm = &stmt->choice.arms[i];
        if (arm_may_match(arm, value) || (arm->is_default && may_miss))
            estimate_merge_state(frame, &frame->now, estimate_copy_state(&entry));
        estimate_stmt(frame, arm->body);
    }
    estimate_merge_state(frame, &frame->now, estimate_swap_state(&frame->after_break, outer_break));
    if (may_miss && !has_default)
        estimate_merge_state(frame, &frame->now, estimate_copy_state(&entry));
    g_free(entry.now);
}

static void estimate_if(EstimateFrame *frame, const Stmt *stmt) {
    Range *if_false = estimate_split(frame, stmt->branch.condition);
    estimate_stmt(frame, stmt->branch.then);
    Range *if_true = estimate_swap_state(&frame->now, if_false);
    estimate_stmt(frame, stmt->branch.otherwise);
    estimate_merge_state(frame, &frame->now, if_true);
}

static void estimate_declare(EstimateFrame *frame, const Variable *variable) {
    const Range value = variable->init ? estimate_expr(frame, variable->init) : range_any(variable->type);
    if (variable->is_address_taken)
        estimate_escape(frame, value);
    if (frame->now)
        frame->now[variable->index] = value;
}

static void estimate_return(EstimateFrame *frame, const Expr *expr) {
    const Range value = expr ? estimate_expr(frame, expr) : range_any(type_void());
    frame->result = frame->has_result ? range_join(frame->result, value) : value;
    frame->has_result = true;
    g_free(g_steal_pointer(&frame->now));
}

void estimate_stmt(EstimateFrame *frame, const Stmt *stmt) {
    if (!stmt || !frame->now || frame->estimator->steps_left < 0)
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (unsigned i = 0; i < stmt->block.count; i++)
            estimate_stmt(frame, stmt->block.items[i]);
        break;
    case STMT_DECLARE:
        estimate_declare(frame, stmt->variable);
        break;
    case STMT_EXPR:
        estimate_expr(frame, stmt->expr);
        break;
    case STMT_IF:
        estimate_if(frame, stmt);
        break;
    case STMT_LOOP:
        estimate_loop(frame, stmt);
        break;
    case STMT_SWITCH:
        estimate_switch(frame, stmt);
        break;
    case STMT_BREAK:
        estimate_merge_state(frame, &frame->after_break, g_steal_pointer(&frame->now));
        break;
    case STMT_CONTINUE:
        estimate_merge_state(frame, &frame->after_continue, g_steal_pointer(&frame->now));
        break;
    case STMT_RETURN:
        estimate_return(frame, stmt->expr);
        break;
    case STMT_LABEL:
        break;
    case STMT_GOTO:
    case STMT_OPAQUE:
        frame->estimator->steps_left = -1;
        break;
    }
}

Range estimate_run_frame(EstimateFrame *frame) {
    estimate_stmt(frame, frame->function->body);
    g_free(frame->now);
    return frame->has_result ? frame->result : range_any(frame->function->result);
}
