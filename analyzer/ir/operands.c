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
