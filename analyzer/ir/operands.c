#include "analyzer/ir/operands.h"

#include "analyzer/ir/eval.h"

// The scope follows the pointer, the values and the memory orders.
bool atomic_names_scope(const Expr *call) {
    const BuiltinOp op = call->builtin.builtin->op;
    const bool compares = op == OP_COMPARE_EXCHANGE || op == OP_COMPARE_EXCHANGE_AT;
    const bool takes_value = op != OP_LOAD && op != OP_TEST_AND_SET && op != OP_CLEAR;
    const unsigned values = compares ? 2 : takes_value, orders = compares ? 2 : 1;
    return call->builtin.count > 1 + values + orders;
}

bool has_sub_group_scope(const Expr *call) {
    const BuiltinKind kind = call->builtin.builtin->kind;
    const bool may_have_one =
        kind == BUILTIN_BARRIER || kind == BUILTIN_SUB_GROUP_BARRIER || kind == BUILTIN_FENCE;
    const bool has_one =
        kind == BUILTIN_ATOMIC ? atomic_names_scope(call) : may_have_one && call->builtin.count > 1;
    Scalar scope;
    return has_one && eval_expr(call->builtin.args[call->builtin.count - 1], NULL, NULL, &scope) &&
           scope.u == SCOPE_SUB_GROUP;
}

unsigned vector_transfer_step(const Builtin *builtin, unsigned lanes) {
    return lanes == 3 && (builtin->flags & BUILTIN_ALIGNED) ? 4 : lanes;
}

bool switch_arm_takes(const SwitchArm *arm, const Type *type, Scalar value) {
    for (unsigned i = 0; i < arm->case_count; i++) {
        const Scalar first = scalar_normalize(type, (Scalar){.i = arm->cases[i].first});
        const Scalar last = scalar_normalize(type, (Scalar){.i = arm->cases[i].last});
        if (first.i <= value.i && value.i <= last.i)
            return true;
    }
    return false;
}

unsigned first_uniform_argument(const Expr *call) {
    const Builtin *builtin = call->builtin.builtin;
    if (builtin->kind == BUILTIN_BARRIER || builtin->kind == BUILTIN_SUB_GROUP_BARRIER)
        return 0;
    const bool rotates = builtin->kind == BUILTIN_SUB_GROUP && builtin->op == OP_ROTATE;
    return builtin->op == OP_BROADCAST || rotates ? 1 : call->builtin.count;
}

uint64_t barrier_fences(const Function *kernel, uint64_t flags) {
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Type *type = kernel->variables[i]->type;
        if (type->kind == TYPE_IMAGE && type->access == IMAGE_READ_WRITE)
            return flags;
    }
    return flags & FENCE_GLOBAL ? flags | FENCE_IMAGE : flags;
}
