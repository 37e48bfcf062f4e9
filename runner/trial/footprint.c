// Runs each work-item in turn with its real ids and arguments. What is loaded from memory may be anything,
// so values are ranges, and a branch on data is taken both ways.
#include "runner/trial/footprint.h"

#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"
#include "runner/data/sizes.h"
#include "runner/trial/range.h"

#include <math.h>
#include <string.h>

enum {
    MAX_CALL_DEPTH = 32,
    MIN_ITEM_STEPS = 8,     // What one access at a work-item's id costs.
    MAX_UNSURE_ROUNDS = 64, // Of a loop that data may have ended.
    MAX_UNSURE_BYTES = 1 << 24,
};

typedef struct {
    const Launch *launch;
    Footprint *footprints;
    uint64_t global_id[MAX_DIMENSIONS];
    int64_t steps_left;
    unsigned depth;
} Tracer;

// A state is a Range for each of a function's variables, from g_malloc; NULL where control cannot be.
typedef struct {
    Tracer *tracer;
    const Function *function;
    Range *now, *after_break, *after_continue;
    Range result;
    bool has_result;
} Frame;

static Range trace_expr(Frame *frame, const Expr *expr);
static void trace_stmt(Frame *frame, const Stmt *stmt);

// States

static Range *copy_state(const Frame *frame) {
    return frame->now ? g_memdup2(frame->now, (frame->function->variable_count + 1) * sizeof(Range)) : NULL;
}

// Takes `other`.
static void merge_state(const Frame *frame, Range **state, Range *other) {
    if (!*state) {
        *state = other;
        return;
    }
    for (unsigned i = 0; other && i < frame->function->variable_count; i++)
        (*state)[i] = range_join((*state)[i], other[i]);
    g_free(other);
}

static Range *swap_state(Range **state, Range *other) {
    Range *old = *state;
    *state = other;
    return old;
}

// Where the value of `place` is kept, if it is a variable that nothing else can change.
static Range *tracked(const Frame *frame, const Expr *place) {
    if (place->kind != EXPR_VARIABLE || !frame->now)
        return NULL;
    const Variable *variable = place->variable;
    const bool is_own = variable->storage != STORAGE_STATIC && variable->space == SPACE_PRIVATE;
    return is_own && !variable->is_address_taken ? &frame->now[variable->index] : NULL;
}

// Accesses

typedef enum { USE_READ = 1, USE_WRITE = 2, USE_ATOMIC = 4 } Use;

static void touch(const Frame *frame, Range address, double size, unsigned uses) {
    if (!address.buffer || !frame->now)
        return;
    Footprint *footprint = &frame->tracer->footprints[address.buffer->index];
    footprint->is_read |= (uses & USE_READ) != 0;
    footprint->is_written |= (uses & USE_WRITE) != 0;
    footprint->is_updated_atomically |= (uses & USE_ATOMIC) != 0;
    const double end = address.high + size;
    if (end <= (range_is_point(address) ? 0x1p40 : MAX_UNSURE_BYTES))
        footprint->bytes = MAX(footprint->bytes, (uint64_t)fmax(end, 0));
    else
        footprint->is_unbounded = true;
}

// A pointer that is put where it cannot be followed may be used for anything.
static void lose(const Frame *frame, Range value) {
    touch(frame, value, INFINITY, USE_READ | USE_WRITE);
}

static Range trace_place(Frame *frame, const Expr *place) {
    if (place->kind == EXPR_DEREF)
        return trace_expr(frame, place->operand);
    if (place->kind == EXPR_SWIZZLE)
        return trace_place(frame, place->swizzle.base);
    if (place->kind == EXPR_INDEX) {
        const Range base = trace_expr(frame, place->index.base);
        return range_binary(BINARY_ADD, place->index.base->type, base, trace_expr(frame, place->index.index));
    }
    if (place->kind != EXPR_FIELD)
        return range_any(type_void());
    Range address = trace_place(frame, place->field.base);
    address.low += (double)place->field.field->offset;
    address.high += (double)place->field.field->offset;
    return address;
}

static Range trace_load(Frame *frame, const Expr *load) {
    const Range *variable = tracked(frame, load->operand);
    if (variable)
        return *variable;
    const Range address = trace_place(frame, load->operand);
    touch(frame, address, (double)load->type->size, USE_READ);
    // This finds constants, and the fields and lanes of the kernel's own arguments.
    const Launch none = {0};
    Scalar value;
    if (!address.buffer && eval_in_launch(load, frame->tracer->depth ? &none : frame->tracer->launch, &value))
        return range_of(load->type, value);
    return range_any(load->type);
}

static Range trace_assign(Frame *frame, const Expr *expr) {
    const Type *type = expr->assign.target->type;
    Range value = trace_expr(frame, expr->assign.value);
    Range *variable = tracked(frame, expr->assign.target);
    if (!variable) {
        lose(frame, value);
        touch(frame, trace_place(frame, expr->assign.target), (double)type->size,
              USE_WRITE | (expr->assign.is_update ? USE_READ : 0));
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

static void narrow_operand(Frame *frame, const Expr *operand, BinaryOp op, Range bound) {
    while (operand->kind == EXPR_CAST && type_is_integer(operand->operand->type))
        operand = operand->operand;
    Range *variable = operand->kind == EXPR_LOAD ? tracked(frame, operand->operand) : NULL;
    if (variable && type_is_integer(operand->type))
        *variable = range_narrow(*variable, op, bound);
}

static void narrow_comparison(Frame *frame, const Expr *expr, bool holds, Range lhs, Range rhs) {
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

static Range *split_on_value(Frame *frame, const Expr *condition) {
    const bool compares = condition->kind == EXPR_BINARY && binary_is_comparison(condition->binary.op);
    const Range lhs = trace_expr(frame, compares ? condition->binary.lhs : condition);
    const Range rhs = compares ? trace_expr(frame, condition->binary.rhs) : lhs;
    const Range value =
        compares ? range_binary(condition->binary.op, condition->binary.lhs->type, lhs, rhs) : lhs;
    if (!range_may_be_false(value))
        return NULL;
    if (!range_may_be_true(value))
        return g_steal_pointer(&frame->now);
    Range *if_true = copy_state(frame);
    if (compares)
        narrow_comparison(frame, condition, false, lhs, rhs);
    Range *if_false = swap_state(&frame->now, if_true);
    if (compares)
        narrow_comparison(frame, condition, true, lhs, rhs);
    return if_false;
}

// Goes on where the condition is true, and gives the state in which it is false.
static Range *split(Frame *frame, const Expr *condition) {
    if (!frame->now)
        return NULL;
    if (!is_logical(condition))
        return split_on_value(frame, condition);
    Range *if_false = split(frame, condition->binary.lhs);
    if (condition->binary.op == BINARY_LOGICAL_AND) {
        merge_state(frame, &if_false, split(frame, condition->binary.rhs));
        return if_false;
    }
    Range *if_true = swap_state(&frame->now, if_false);
    if_false = split(frame, condition->binary.rhs);
    merge_state(frame, &frame->now, if_true);
    return if_false;
}

static Range trace_logical(Frame *frame, const Expr *expr) {
    Range *if_false = split(frame, expr);
    const Range value = {if_false == NULL, frame->now != NULL, NULL};
    merge_state(frame, &frame->now, if_false);
    return value;
}

static Range trace_select(Frame *frame, const Expr *expr) {
    Range *if_false = split(frame, expr->select.condition);
    const bool takes_first = frame->now != NULL, takes_second = if_false != NULL;
    const Range first = trace_expr(frame, expr->select.if_true);
    Range *if_true = swap_state(&frame->now, if_false);
    const Range second = trace_expr(frame, expr->select.if_false);
    merge_state(frame, &frame->now, if_true);
    return !takes_first ? second : !takes_second ? first : range_join(first, second);
}

// Calls

static Frame new_frame(Tracer *tracer, const Function *function) {
    return (Frame){
        .tracer = tracer, .function = function, .now = g_new0(Range, function->variable_count + 1)};
}

static Range run_frame(Frame *frame) {
    trace_stmt(frame, frame->function->body);
    g_free(frame->now);
    return frame->has_result ? frame->result : range_any(frame->function->result);
}

static Range trace_unknown(Frame *frame, const Expr *expr, const Expr *const *parts, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (parts[i])
            lose(frame, trace_expr(frame, parts[i]));
    return range_any(expr->type);
}

static Range trace_call(Frame *frame, const Expr *call) {
    const Function *function = call->call.function;
    Tracer *tracer = frame->tracer;
    if (!function || !function->body || function->param_count != call->call.count ||
        tracer->depth >= MAX_CALL_DEPTH)
        return trace_unknown(frame, call, call->call.args, call->call.count);
    Frame callee = new_frame(tracer, function);
    for (unsigned i = 0; i < function->param_count; i++)
        callee.now[i] = trace_expr(frame, call->call.args[i]);
    tracer->depth++;
    const Range result = run_frame(&callee);
    tracer->depth--;
    return result;
}

static Range work_item_value(const Tracer *tracer, const Expr *call, Range dimension) {
    if (call->builtin.count == 0 || !range_is_point(dimension) || dimension.low >= MAX_DIMENSIONS)
        return range_any(call->type);
    const unsigned d = (unsigned)dimension.low;
    const uint64_t id = tracer->global_id[d];
    const uint64_t local = tracer->launch->local_size[d], global = tracer->launch->global_size[d];
    const uint64_t values[] = {
        [OP_GLOBAL_ID] = id,
        [OP_GLOBAL_SIZE] = global,
        [OP_GLOBAL_OFFSET] = 0,
        [OP_LOCAL_ID] = id % local,
        [OP_LOCAL_SIZE] = local,
        [OP_GROUP_ID] = id / local,
        [OP_NUM_GROUPS] = global / local,
    };
    const BuiltinOp op = call->builtin.builtin->op;
    return op < G_N_ELEMENTS(values) ? range_point((double)values[op]) : range_any(call->type);
}

// `vloadN(offset, pointer)`, or the last two arguments of `vstoreN`.
static void touch_vector(const Frame *frame, const Expr *call, const Range *args, const Type *vector,
                         Use use) {
    const unsigned last = call->builtin.count - 1;
    const double lanes = type_lane_count(vector);
    const double step = lanes == 3 && (call->builtin.builtin->flags & BUILTIN_ALIGNED) ? 4 : lanes;
    const Type *pointer = call->builtin.args[last]->type;
    const Range offset = {args[last - 1].low * step, args[last - 1].high * step, NULL};
    touch(frame, range_binary(BINARY_ADD, pointer, args[last], offset),
          lanes * (double)pointer->element->size, use);
}

static void touch_copy(const Frame *frame, const Expr *call, const Range *args) {
    const Type *destination = call->builtin.args[0]->type;
    const double size = (double)destination->element->size, count = args[2].high;
    const double stride = call->builtin.count > 4 ? args[3].high : 1;
    const double near = count * size, far = ((count - 1) * stride + 1) * size;
    touch(frame, args[0], destination->space == SPACE_LOCAL ? near : far, USE_WRITE);
    touch(frame, args[1], destination->space == SPACE_LOCAL ? far : near, USE_READ);
}

static Range trace_builtin(Frame *frame, const Expr *call) {
    const unsigned count = call->builtin.count;
    const BuiltinKind kind = call->builtin.builtin->kind;
    Range args[MAX_PURE_ARGUMENTS] = {0};
    for (unsigned i = 0; i < count; i++) {
        const Range value = trace_expr(frame, call->builtin.args[i]);
        if (i < MAX_PURE_ARGUMENTS)
            args[i] = value;
    }
    if (kind == BUILTIN_WORK_ITEM)
        return work_item_value(frame->tracer, call, args[0]);
    if (kind == BUILTIN_PURE && count <= MAX_PURE_ARGUMENTS)
        return range_builtin(call, args);
    if (kind == BUILTIN_ADDRESS_CAST)
        return args[0];

    if (kind == BUILTIN_ATOMIC)
        touch(frame, args[0], (double)call->builtin.args[0]->type->element->size, USE_ATOMIC);
    else if (kind == BUILTIN_POINTER_RESULT)
        touch(frame, args[count - 1], (double)call->builtin.args[count - 1]->type->element->size, USE_WRITE);
    else if (kind == BUILTIN_VLOAD)
        touch_vector(frame, call, args, call->type, USE_READ);
    else if (kind == BUILTIN_VSTORE)
        touch_vector(frame, call, args, call->builtin.args[0]->type, USE_WRITE);
    else if (kind == BUILTIN_ASYNC_COPY)
        touch_copy(frame, call, args);
    return range_any(call->type);
}

static Range trace_binary(Frame *frame, const Expr *expr) {
    if (is_logical(expr))
        return trace_logical(frame, expr);
    const Range lhs = trace_expr(frame, expr->binary.lhs);
    return range_binary(expr->binary.op, expr->binary.lhs->type, lhs, trace_expr(frame, expr->binary.rhs));
}

static Range trace_expr(Frame *frame, const Expr *expr) {
    if (!frame->now || --frame->tracer->steps_left < 0)
        return range_any(expr->type);
    switch (expr->kind) {
    case EXPR_CONST:
        return range_of(expr->type, expr->constant);
    case EXPR_LOAD:
        return trace_load(frame, expr);
    case EXPR_ADDRESS:
        return trace_place(frame, expr->operand);
    case EXPR_CAST:
        return range_convert(expr->operand->type, expr->type, trace_expr(frame, expr->operand));
    case EXPR_UNARY:
        return range_unary(expr->unary.op, expr->unary.operand->type, trace_expr(frame, expr->unary.operand));
    case EXPR_BINARY:
        return trace_binary(frame, expr);
    case EXPR_ASSIGN:
        return trace_assign(frame, expr);
    case EXPR_SELECT:
        return trace_select(frame, expr);
    case EXPR_COMMA:
        trace_expr(frame, expr->comma.first);
        return trace_expr(frame, expr->comma.second);
    case EXPR_CALL:
        return trace_call(frame, expr);
    case EXPR_BUILTIN:
        return trace_builtin(frame, expr);
    case EXPR_BLOCK:
        trace_stmt(frame, expr->block.body);
        return expr->block.result ? trace_expr(frame, expr->block.result) : range_any(expr->type);
    case EXPR_BITCAST:
        return trace_unknown(frame, expr, &expr->operand, 1);
    case EXPR_FIELD:
        return trace_unknown(frame, expr, &expr->field.base, 1);
    case EXPR_SWIZZLE:
        return trace_unknown(frame, expr, &expr->swizzle.base, 1);
    case EXPR_VECTOR:
    case EXPR_AGGREGATE:
        return trace_unknown(frame, expr, expr->list.items, expr->list.count);
    case EXPR_OPAQUE:
        return trace_unknown(frame, expr, expr->opaque.parts, expr->opaque.count);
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

// Statements

static bool forget_assigned(const Expr *expr, void *frame) {
    Range *variable = expr->kind == EXPR_ASSIGN ? tracked(frame, expr->assign.target) : NULL;
    if (variable) {
        const Range any = range_any(expr->assign.target->type);
        *variable = (Range){any.low, any.high, variable->buffer};
    }
    return true;
}

static void trace_round(Frame *frame, const Stmt *loop, bool tests) {
    if (tests && loop->loop.condition)
        merge_state(frame, &frame->after_break, split(frame, loop->loop.condition));
    trace_stmt(frame, loop->loop.body);
    merge_state(frame, &frame->now, g_steal_pointer(&frame->after_continue));
    if (loop->loop.step)
        trace_expr(frame, loop->loop.step);
}

static void trace_loop(Frame *frame, const Stmt *loop) {
    Range *outer_break = g_steal_pointer(&frame->after_break);
    Range *outer_continue = g_steal_pointer(&frame->after_continue);
    trace_stmt(frame, loop->loop.init);
    trace_round(frame, loop, !loop->loop.tests_last);
    for (unsigned unsure = 0; frame->now && unsure < MAX_UNSURE_ROUNDS && --frame->tracer->steps_left > 0;) {
        trace_round(frame, loop, true);
        unsure += frame->after_break || frame->has_result;
    }
    if (frame->now) {
        // One round in which all that the loop changes may be anything stands for the rest.
        walk_stmt(loop, &(Visitor){.expr = forget_assigned, .data = frame});
        trace_round(frame, loop, true);
    }
    g_free(swap_state(&frame->now, swap_state(&frame->after_break, outer_break)));
    frame->after_continue = outer_continue;
}

static bool arm_may_match(const SwitchArm *arm, Range value) {
    for (unsigned i = 0; i < arm->case_count; i++)
        if ((double)arm->cases[i].first <= value.high && (double)arm->cases[i].last >= value.low)
            return true;
    return false;
}

static void trace_switch(Frame *frame, const Stmt *stmt) {
    const Range value = trace_expr(frame, stmt->choice.value);
    bool may_miss = true, has_default = false;
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        may_miss &= !range_is_point(value) || !arm_may_match(&stmt->choice.arms[i], value);
        has_default |= stmt->choice.arms[i].is_default;
    }
    Range *outer_break = g_steal_pointer(&frame->after_break);
    const Frame entry = {.function = frame->function, .now = g_steal_pointer(&frame->now)};
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        const SwitchArm *arm = &stmt->choice.arms[i];
        if (arm_may_match(arm, value) || (arm->is_default && may_miss))
            merge_state(frame, &frame->now, copy_state(&entry));
        trace_stmt(frame, arm->body);
    }
    merge_state(frame, &frame->now, swap_state(&frame->after_break, outer_break));
    if (may_miss && !has_default)
        merge_state(frame, &frame->now, copy_state(&entry));
    g_free(entry.now);
}

static void trace_if(Frame *frame, const Stmt *stmt) {
    Range *if_false = split(frame, stmt->branch.condition);
    trace_stmt(frame, stmt->branch.then);
    Range *if_true = swap_state(&frame->now, if_false);
    trace_stmt(frame, stmt->branch.otherwise);
    merge_state(frame, &frame->now, if_true);
}

static void trace_declare(Frame *frame, const Variable *variable) {
    const Range value = variable->init ? trace_expr(frame, variable->init) : range_any(variable->type);
    if (variable->is_address_taken)
        lose(frame, value);
    if (frame->now)
        frame->now[variable->index] = value;
}

static void trace_return(Frame *frame, const Expr *expr) {
    const Range value = expr ? trace_expr(frame, expr) : range_any(type_void());
    frame->result = frame->has_result ? range_join(frame->result, value) : value;
    frame->has_result = true;
    g_free(g_steal_pointer(&frame->now));
}

static void trace_stmt(Frame *frame, const Stmt *stmt) {
    if (!stmt || !frame->now || frame->tracer->steps_left < 0)
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (unsigned i = 0; i < stmt->block.count; i++)
            trace_stmt(frame, stmt->block.items[i]);
        break;
    case STMT_DECLARE:
        trace_declare(frame, stmt->variable);
        break;
    case STMT_EXPR:
        trace_expr(frame, stmt->expr);
        break;
    case STMT_IF:
        trace_if(frame, stmt);
        break;
    case STMT_LOOP:
        trace_loop(frame, stmt);
        break;
    case STMT_SWITCH:
        trace_switch(frame, stmt);
        break;
    case STMT_BREAK:
        merge_state(frame, &frame->after_break, g_steal_pointer(&frame->now));
        break;
    case STMT_CONTINUE:
        merge_state(frame, &frame->after_continue, g_steal_pointer(&frame->now));
        break;
    case STMT_RETURN:
        trace_return(frame, stmt->expr);
        break;
    case STMT_LABEL:
        break;
    case STMT_GOTO:
    case STMT_OPAQUE:
        frame->tracer->steps_left = -1;
        break;
    }
}

static void trace_work_item(Tracer *tracer, const Function *kernel) {
    Frame frame = new_frame(tracer, kernel);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        const uint8_t *value = tracer->launch->args[i].value;
        if (param->type->kind == TYPE_POINTER)
            frame.now[i] = (Range){0, 0, param};
        else if (value && type_is_number(param->type))
            frame.now[i] = range_of(param->type, scalar_load(param->type, value));
        else
            frame.now[i] = range_any(param->type);
        if (param->is_address_taken)
            lose(&frame, frame.now[i]);
    }
    tracer->steps_left--;
    run_frame(&frame);
}

const Footprint *footprints_measure(Arena *arena, const Function *kernel, const Launch *launch,
                                    int64_t *steps_left) {
    if (size_volume(launch->global_size) > (uint64_t)MAX(*steps_left, 0) / MIN_ITEM_STEPS)
        return NULL;
    Tracer tracer = {.launch = launch,
                     .footprints = ARENA_ARRAY(arena, Footprint, kernel->param_count),
                     .steps_left = *steps_left};
    uint64_t *id = tracer.global_id;
    for (id[2] = 0; id[2] < launch->global_size[2] && tracer.steps_left > 0; id[2]++)
        for (id[1] = 0; id[1] < launch->global_size[1] && tracer.steps_left > 0; id[1]++)
            for (id[0] = 0; id[0] < launch->global_size[0] && tracer.steps_left > 0; id[0]++)
                trace_work_item(&tracer, kernel);
    *steps_left = tracer.steps_left;
    return tracer.steps_left > 0 ? tracer.footprints : NULL;
}
