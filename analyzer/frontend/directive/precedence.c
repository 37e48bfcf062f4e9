#include "analyzer/frontend/directive/precedence.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"

// The value of a scalar parameter, or with no `param` of a query such as `get_local_size(0)`.
typedef struct {
    const Variable *param;
    BuiltinOp query;
    uint64_t dimension;
    Scalar value;
} FixedValue;

// False if `expr` is neither.
static bool identify(const Expr *expr, FixedValue *fixed) {
    *fixed = (FixedValue){0};
    if (expr->kind == EXPR_LOAD && expr->operand->kind == EXPR_VARIABLE) {
        fixed->param = expr->operand->variable;
        return true;
    }
    Scalar dimension = {0};
    if (expr->kind != EXPR_BUILTIN || expr->builtin.count > 1 ||
        (expr->builtin.builtin->kind != BUILTIN_WORK_ITEM &&
         expr->builtin.builtin->kind != BUILTIN_SUB_GROUP) ||
        (expr->builtin.count == 1 && !eval_expr(expr->builtin.args[0], NULL, NULL, &dimension)))
        return false;
    fixed->query = expr->builtin.builtin->op;
    fixed->dimension = dimension.u;
    return true;
}

// The first that was fixed counts.
static bool look_up(const Expr *expr, void *data, Scalar *result) {
    const GArray *values = data;
    FixedValue wanted;
    for (unsigned i = 0; i < values->len && identify(expr, &wanted); i++) {
        const FixedValue *fixed = &g_array_index(values, FixedValue, i);
        if (fixed->param == wanted.param && fixed->query == wanted.query &&
            fixed->dimension == wanted.dimension) {
            *result = fixed->value;
            return true;
        }
    }
    return false;
}

static void fix_side(GArray *values, const Expr *side, const Expr *other) {
    while (side->kind == EXPR_CAST && side->type->kind == TYPE_INT && side->operand->type->kind == TYPE_INT &&
           side->type->size >= side->operand->type->size)
        side = side->operand;
    FixedValue fixed;
    if (identify(side, &fixed) && type_is_number(side->type) &&
        eval_expr(other, look_up, values, &fixed.value)) {
        fixed.value = scalar_normalize(side->type, fixed.value);
        g_array_append_val(values, fixed);
    }
}

static void fix_equalities(GArray *values, const Expr *condition) {
    condition = expr_without_casts(condition);
    if (condition->kind == EXPR_BINARY && condition->binary.op == BINARY_LOGICAL_AND) {
        fix_equalities(values, condition->binary.lhs);
        fix_equalities(values, condition->binary.rhs);
    } else if (condition->kind == EXPR_BINARY && condition->binary.op == BINARY_EQ) {
        fix_side(values, condition->binary.lhs, condition->binary.rhs);
        fix_side(values, condition->binary.rhs, condition->binary.lhs);
    }
}

static void fix_queries(GArray *values, const DirectiveBinding *binding, BuiltinOp query) {
    for (unsigned d = 0; d < binding->directive->operand_count; d++) {
        FixedValue fixed = {.query = query, .dimension = d};
        if (eval_expr(binding->probes[d].expr, look_up, values, &fixed.value))
            g_array_append_val(values, fixed);
    }
}

static void fix_values(GArray *values, const DirectiveBinding *binding) {
    const Directive *directive = binding->directive;
    const FlagDirective *flag = directive->phrase.flag;
    FixedValue argument = {.param = binding->param};
    if (directive->kind == DIRECTIVE_ASSUME)
        for (unsigned i = 0; i < directive->operand_count; i++)
            fix_equalities(values, binding->probes[i].expr);
    else if (directive->kind == DIRECTIVE_LOCAL_SIZE)
        fix_queries(values, binding, OP_LOCAL_SIZE);
    else if (directive->kind == DIRECTIVE_GLOBAL_SIZE && flag && !flag->kernels) // Any other is rounded up.
        fix_queries(values, binding, OP_GLOBAL_SIZE);
    else if (directive->kind == DIRECTIVE_SUB_GROUP_SIZE)
        fix_queries(values, binding, OP_MAX_SUB_GROUP_SIZE);
    else if (directive->kind == DIRECTIVE_ARG && directive->arg_kind == ARG_VALUE &&
             type_is_number(binding->param->type) &&
             eval_expr(binding->probes[0].expr, look_up, values, &argument.value))
        g_array_append_val(values, argument);
}

static bool is_false(const DirectiveBinding *binding, GArray *values) {
    const Directive *directive = binding->directive;
    for (unsigned i = 0; directive->kind == DIRECTIVE_ASSUME && i < directive->operand_count; i++) {
        const Expr *condition = binding->probes[i].expr;
        Scalar truth = {0};
        if (eval_expr(condition, look_up, values, &truth) && !scalar_is_true(condition->type, truth))
            return true;
    }
    return false;
}

static bool is_from_config(const DirectiveBinding *binding) {
    const FlagDirective *flag = binding->directive->phrase.flag;
    return flag && flag->kernels;
}

// `stated` holds the values that the directives and flags among `bindings` fix.
static bool is_overruled(const DirectiveBinding *fact, const GPtrArray *bindings, GArray *stated) {
    if (stated->len > 0 && is_false(fact, stated))
        return true;
    g_autoptr(GArray) both = g_array_copy(stated);
    fix_values(both, fact);
    for (unsigned i = 0; i < bindings->len && both->len > stated->len; i++)
        if (!is_from_config(bindings->pdata[i]) && is_false(bindings->pdata[i], both))
            return true;
    return false;
}

void precedence_drop_overruled(GPtrArray *bindings) {
    if (bindings->len < 2)
        return;
    g_autoptr(GArray) stated = g_array_new(FALSE, FALSE, sizeof(FixedValue));
    const Function *kernel = ((const DirectiveBinding *)bindings->pdata[0])->kernel;
    for (unsigned d = 0; d < MAX_DIMENSIONS && kernel->required_local_size[d]; d++) {
        const FixedValue size = {
            .query = OP_LOCAL_SIZE, .dimension = d, .value.u = kernel->required_local_size[d]};
        g_array_append_val(stated, size);
    }
    // Flags come last, and in a run they win.
    for (unsigned i = bindings->len; i-- > 0;)
        if (!is_from_config(bindings->pdata[i]))
            fix_values(stated, bindings->pdata[i]);
    for (unsigned i = bindings->len; i-- > 0;)
        if (is_from_config(bindings->pdata[i]) && is_overruled(bindings->pdata[i], bindings, stated))
            g_ptr_array_remove_index(bindings, i);
}
