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

static Taint narrowed(Taint taint) {
    return taint & TAINT_OWN_PLACE ? taint | TAINT_NARROWED : taint;
}

static bool is_chosen_data(Taint taint) {
    return (taint & (TAINT_DATA | TAINT_STATED)) == TAINT_DATA;
}

Taint taint_of_list_operation(BinaryOp op, Taint lhs, Taint rhs, Taint result) {
    if (is_chosen_data(lhs) || is_chosen_data(rhs))
        result &= ~(Taint)TAINT_STATED;
    const bool keeps_apart = op == BINARY_ADD || op == BINARY_SUB || op == BINARY_MUL || op == BINARY_SHL;
    return keeps_apart ? result : narrowed(result);
}

Taint taint_in_type(const Type *type, Taint taint) {
    return type->kind != TYPE_INT || type->size < 4 ? narrowed(taint) : taint;
}

Taint taint_after_load(const Type *type, Taint result, Taint address) {
    return taint_in_type(type, is_chosen_data(address) ? result & ~(Taint)TAINT_STATED : result);
}

Taint taint_after_builtin(const Expr *call, const TaintedScalar *args, unsigned count) {
    Taint taint = 0;
    const BuiltinOp op = call->builtin.builtin->op;
    const bool keeps_apart = op == OP_MUL || op == OP_MAD || op == OP_CONVERT;
    for (unsigned i = 0; i < count; i++)
        taint = taint_of_list_operation(keeps_apart ? BINARY_ADD : BINARY_AND, taint, args[i].taint,
                                        taint | args[i].taint);
    taint = taint_in_type(cell_type(call->type), taint);
    if (!(taint & (TAINT_UNBOUNDED | TAINT_UNSET_READS)))
        return taint;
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
