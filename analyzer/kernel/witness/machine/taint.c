// The sanitizers of taint tracking: operations that bound data, or discard an unset value.
#include "analyzer/ir/eval.h"
#include "analyzer/kernel/witness/machine/machine.h"

// A wider mask unpacks a field, and says nothing of its range.
enum { WIDEST_BOUND = 4096 };

static bool is_known_zero(const Type *type, TaintedScalar cell) {
    return !(cell.taint & TAINT_UNSET) && !scalar_is_true(type, cell.value);
}

static bool is_bound(const Type *type, TaintedScalar cell) {
    const double value = eval_convert(type, type_float(8), cell.value).f;
    return !(cell.taint & TAINT_DATA) && value >= 0 && value <= WIDEST_BOUND;
}

static bool is_negative(const Type *type, TaintedScalar cell) {
    return eval_convert(type, type_float(8), cell.value).f < 0;
}

Taint taint_after_binary(BinaryOp op, const Type *type, TaintedScalar lhs, TaintedScalar rhs) {
    Taint taint = lhs.taint | rhs.taint;
    const bool discards_bits = op == BINARY_AND || op == BINARY_SHL || op == BINARY_SHR;
    if (discards_bits || (op == BINARY_MUL && (is_known_zero(type, lhs) || is_known_zero(type, rhs))))
        taint &= ~TAINT_UNSET_READS;
    if ((op == BINARY_AND && (is_bound(type, lhs) || is_bound(type, rhs))) ||
        (op == BINARY_REM && is_bound(type, rhs) && !is_negative(type, lhs)))
        taint &= ~TAINT_UNBOUNDED;
    return taint;
}

Taint taint_after_builtin(const Expr *call, const TaintedScalar *args, unsigned count) {
    Taint taint = 0;
    for (unsigned i = 0; i < count; i++)
        taint |= args[i].taint;
    if (!(taint & (TAINT_UNBOUNDED | TAINT_UNSET_READS)))
        return taint;
    const BuiltinOp op = call->builtin.builtin->op;
    const Type *type = cell_type(call->type);
    if (op == OP_MUL || op == OP_MAD)
        return taint_after_binary(BINARY_MUL, type, args[0], args[1]) | args[2].taint;
    if (op == OP_SELECT) {
        const bool takes_second = condition_selects(call->builtin.args[2]->type, args[2].value);
        return (taint & ~TAINT_UNSET_READS) | args[takes_second].taint | args[2].taint;
    }
    if (op == OP_BITSELECT || op == OP_MIX)
        return taint & ~TAINT_UNSET_READS;
    const bool is_capped = op == OP_MIN && (is_bound(type, args[0]) || is_bound(type, args[1])) &&
                           !is_negative(type, args[0]) && !is_negative(type, args[1]);
    const bool is_clamped = op == OP_CLAMP && !(args[1].taint & TAINT_DATA) && is_bound(type, args[2]);
    return is_capped || is_clamped ? taint & ~TAINT_UNBOUNDED : taint;
}
