// runner/footprint/call.c: calls of helpers and of built-in functions.
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/operands.h"
#include "runner/footprint/estimate.h"

enum { MAX_CALL_DEPTH = 32 };

Range estimate_call(EstimateFrame *frame, const Expr *call) {
    const Function *function = call->call.function;
    Estimator *estimator = frame->estimator;
    if (!function || !function->body || function->param_count != call->call.count ||
        estimator->depth >= MAX_CALL_DEPTH)
        return estimate_unknown(frame, call, call->call.args, call->call.count);
    EstimateFrame callee = estimate_new_frame(estimator, function);
    for (unsigned i = 0; i < function->param_count; i++)
        callee.now[i] = estimate_expr(frame, call->call.args[i]);
    estimator->depth++;
    const Range result = estimate_run_frame(&callee);
    estimator->depth--;
    return result;
}

static Range work_item_value(const Estimator *estimator, const Expr *call, Range dimension) {
    if (call->builtin.count == 0 || !range_is_point(dimension) || dimension.low >= MAX_DIMENSIONS)
        return range_any(call->type);
    const unsigned d = (unsigned)dimension.low;
    const uint64_t id = estimator->global_id[d], local = estimator->launch->local_size[d];
    WorkItem item = {0};
    item.local_id[d] = (uint32_t)(id % local);
    item.group_id[d] = (uint32_t)(id / local);
    return range_point((double)eval_work_item(call->builtin.builtin->op, estimator->launch, &item, d));
}

// `vloadN(offset, pointer)`, or the last two arguments of `vstoreN`.
static void access_vector(const EstimateFrame *frame, const Expr *call, const Range *args, const Type *vector,
                          FootprintAccess kind) {
    const unsigned last = call->builtin.count - 1;
    const double lanes = type_lane_count(vector);
    const double step = vector_transfer_step(call->builtin.builtin, type_lane_count(vector));
    const Type *pointer = call->builtin.args[last]->type;
    const Range offset = {args[last - 1].low * step, args[last - 1].high * step, NULL};
    estimate_access(frame, range_binary(BINARY_ADD, pointer, args[last], offset),
                    lanes * (double)pointer->element->size, kind);
}

static void access_copy(const EstimateFrame *frame, const Expr *call, const Range *args) {
    const Type *destination = call->builtin.args[0]->type;
    const double size = (double)destination->element->size, count = args[2].high;
    const double stride = call->builtin.count > 4 ? args[3].high : 1;
    const double near = count * size, far = ((count - 1) * stride + 1) * size;
    estimate_access(frame, args[0], destination->space == SPACE_LOCAL ? near : far, FOOTPRINT_WRITE);
    estimate_access(frame, args[1], destination->space == SPACE_LOCAL ? far : near, FOOTPRINT_READ);
}

Range estimate_builtin(EstimateFrame *frame, const Expr *call) {
    const unsigned count = call->builtin.count;
    const BuiltinKind kind = call->builtin.builtin->kind;
    if (call->builtin.builtin->flags & BUILTIN_EXTENDED)
        return estimate_unknown(frame, call, call->builtin.args, count);
    Range args[MAX_PURE_ARGUMENTS] = {0};
    for (unsigned i = 0; i < count; i++) {
        const Range value = estimate_expr(frame, call->builtin.args[i]);
        if (i < MAX_PURE_ARGUMENTS)
            args[i] = value;
    }
    if (kind == BUILTIN_WORK_ITEM)
        return work_item_value(frame->estimator, call, args[0]);
    if (kind == BUILTIN_PURE && count <= MAX_PURE_ARGUMENTS)
        return range_builtin(call, args);
    if (kind == BUILTIN_ADDRESS_CAST)
        return args[0];

    if (kind == BUILTIN_ATOMIC)
        estimate_access(frame, args[0], (double)call->builtin.args[0]->type->element->size, FOOTPRINT_ATOMIC);
    else if (kind == BUILTIN_POINTER_RESULT)
        estimate_access(frame, args[count - 1], (double)call->builtin.args[count - 1]->type->element->size,
                        FOOTPRINT_WRITE);
    else if (kind == BUILTIN_VLOAD)
        access_vector(frame, call, args, call->type, FOOTPRINT_READ);
    else if (kind == BUILTIN_VSTORE)
        access_vector(frame, call, args, call->builtin.args[0]->type, FOOTPRINT_WRITE);
    else if (kind == BUILTIN_ASYNC_COPY)
        access_copy(frame, call, args);
    return range_any(call->type);
}
