#include "runner/sweep/hints.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/summary.h"
#include "runner/data/contents.h"

// Variables can be defined by each other many times over, so following them has a limit.
enum { MAX_DEFINITIONS_FOLLOWED = 64 };
// A smaller constant marks an edge of the work, as in `if (id < 2)`, and not its size.
enum { MIN_CONSTANT_LIMIT = 16 };

typedef struct {
    const Function *kernel;
    LaunchHints *hints;
} HintWalk;

static const Variable *loaded_variable(const Expr *expr) {
    return expr->kind == EXPR_LOAD && expr->operand->kind == EXPR_VARIABLE ? expr->operand->variable : NULL;
}

const Expr *hints_definition(const LaunchHints *hints, const Expr *expr) {
    const Variable *variable = loaded_variable(expr);
    const bool never_changes = variable && variable->storage == STORAGE_BLOCK &&
                               !variable->is_address_taken &&
                               !g_hash_table_contains(hints->assigned, variable);
    return never_changes ? variable->init : NULL;
}

typedef struct {
    const LaunchHints *hints;
    const Launch *launch;
    unsigned followed;
} DefinitionScope;

static bool eval_in_scope(const Expr *expr, void *data, Scalar *result) {
    DefinitionScope *scope = data;
    const Expr *definition = hints_definition(scope->hints, expr);
    if (!definition)
        return eval_in_launch(expr, scope->launch, result);
    return ++scope->followed <= MAX_DEFINITIONS_FOLLOWED &&
           eval_expr(definition, eval_in_scope, scope, result);
}

bool hints_eval(const LaunchHints *hints, const Expr *limit, const Launch *launch, Scalar *result) {
    return eval_expr(limit, eval_in_scope, &(DefinitionScope){hints, launch, 0}, result);
}

// Looks through conversions and variables that never change.
static const Expr *resolve(const LaunchHints *hints, const Expr *expr) {
    for (unsigned i = 0; i < MAX_DEFINITIONS_FOLLOWED; i++) {
        const Expr *inner = expr->kind == EXPR_CAST ? expr->operand : hints_definition(hints, expr);
        if (!inner)
            break;
        expr = inner;
    }
    return expr;
}

// The ids from which a value is made. Each number is a set of dimensions.
typedef struct {
    const LaunchHints *hints;
    unsigned global, group, local;
    bool is_irregular; // It does not simply grow with them.
    unsigned followed;
} IdUses;

static unsigned asked_dimension(const Expr *call) {
    Scalar d;
    return call->builtin.count == 1 && eval_expr(call->builtin.args[0], NULL, NULL, &d) &&
                   d.u < MAX_DIMENSIONS
               ? 1U << d.u
               : 0;
}

static bool collect_ids(const Expr *expr, void *data) {
    IdUses *ids = data;
    const Expr *definition = hints_definition(ids->hints, expr);
    if (definition && ++ids->followed <= MAX_DEFINITIONS_FOLLOWED) {
        walk_expr(definition, &(Visitor){.expr = collect_ids, .data = ids});
    } else if (expr->kind == EXPR_LOAD) {
        const Variable *variable = loaded_variable(expr);
        ids->is_irregular |= !variable || variable->storage == STORAGE_BLOCK;
    } else if (expr->kind == EXPR_BINARY) {
        const BinaryOp op = expr->binary.op;
        ids->is_irregular |= op != BINARY_ADD && op != BINARY_SUB && op != BINARY_MUL && op != BINARY_SHL;
    } else if (expr->kind == EXPR_BUILTIN) {
        const BuiltinOp op = expr->builtin.builtin->op;
        ids->global |= op == OP_GLOBAL_ID ? asked_dimension(expr) : 0;
        ids->group |= op == OP_GROUP_ID ? asked_dimension(expr) : 0;
        ids->local |= op == OP_LOCAL_ID ? asked_dimension(expr) : 0;
    }
    return expr->kind != EXPR_LOAD;
}

// The dimension of which `expr` is this very id, or -1.
static int id_dimension(const LaunchHints *hints, const Expr *expr, BuiltinOp id) {
    expr = resolve(hints, expr);
    return expr->kind == EXPR_BUILTIN && expr->builtin.builtin->op == id
               ? g_bit_nth_lsf(asked_dimension(expr), -1)
               : -1;
}

static void note_limit(HintWalk *walk, const Expr *position, const Expr *limit) {
    IdUses ids = {.hints = walk->hints};
    walk_expr(position, &(Visitor){.expr = collect_ids, .data = &ids});
    const unsigned placed = ids.global | ids.group;
    if (ids.is_irregular || __builtin_popcount(placed) != 1 || (ids.local & ~placed))
        return;

    // `id < n - 1` speaks of the edge of `n` items.
    limit = resolve(walk->hints, limit);
    const bool is_edge = limit->kind == EXPR_BINARY && limit->binary.op == BINARY_SUB;
    if (is_edge)
        limit = limit->binary.lhs;
    Scalar value;
    if (!type_is_integer(limit->type) || !hints_eval(walk->hints, limit, &walk->hints->probe, &value) ||
        (eval_expr(limit, NULL, NULL, &value) && value.i < MIN_CONSTANT_LIMIT))
        return;
    AxisHints *axis = &walk->hints->axes[g_bit_nth_lsf(placed, -1)];
    g_ptr_array_add(ids.global || ids.local ? axis->item_limits : axis->group_limits, (void *)limit);
    if (!axis->guard && !is_edge && id_dimension(walk->hints, position, OP_GLOBAL_ID) >= 0)
        axis->guard = limit;
}

static void note_subscript(HintWalk *walk, const Expr *base, const Expr *index) {
    LaunchHints *hints = walk->hints;
    const int global = id_dimension(hints, index, OP_GLOBAL_ID);
    const Variable *buffer = loaded_variable(base);
    const ArgSpec *arg = buffer ? kernel_arg_spec(walk->kernel, buffer) : NULL;
    if (global >= 0 && arg && arg->count && !hints->axes[global].buffer)
        hints->axes[global].buffer = buffer;

    const int local = id_dimension(hints, index, OP_LOCAL_ID);
    if (local < 0 || base->kind != EXPR_ADDRESS || base->type->space != SPACE_LOCAL)
        return;
    const uint64_t length = base->operand->type->count;
    uint64_t *tile = &hints->axes[local].tile;
    *tile = *tile ? MIN(*tile, length) : length;
}

static bool note_sizes(const Expr *expr, void *data) {
    if (expr->kind == EXPR_INDEX) {
        note_subscript(data, expr->index.base, expr->index.index);
    } else if (expr->kind == EXPR_BINARY && expr->binary.op >= BINARY_LT && expr->binary.op <= BINARY_GE) {
        note_limit(data, expr->binary.lhs, expr->binary.rhs);
        note_limit(data, expr->binary.rhs, expr->binary.lhs);
    }
    return true;
}

static bool note_assignment(const Expr *expr, void *assigned) {
    if (expr->kind == EXPR_ASSIGN)
        g_hash_table_add(assigned, (void *)place_root(expr->assign.target));
    return true;
}

static Launch probe_launch(Arena *arena, const Function *kernel) {
    Launch launch = {.args = ARENA_ARRAY(arena, LaunchArg, kernel->param_count),
                     .arg_count = kernel->param_count};
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const uint64_t size = kernel->variables[i]->type->size;
        launch.args[i] = (LaunchArg){.value = arena_alloc(arena, size, 1), .size = size};
        contents_fill_plain(kernel->variables[i]->type, i, (uint8_t *)launch.args[i].value);
    }
    return launch;
}

const LaunchHints *hints_gather(Arena *arena, const Function *kernel) {
    LaunchHints *hints = ARENA_NEW(arena, LaunchHints);
    hints->probe = probe_launch(arena, kernel);
    hints->assigned = arena_hash_table(arena, NULL, NULL);
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        hints->axes[d].item_limits = arena_ptr_array(arena);
        hints->axes[d].group_limits = arena_ptr_array(arena);
    }
    HintWalk walk = {kernel, hints};
    const Summary *code = kernel->summary;
    hints->knows_global_size = code->asked[OP_GLOBAL_SIZE] || code->asked[OP_NUM_GROUPS];
    hints->knows_groups = code->uses_local_memory || summary_calls(code, BUILTIN_BARRIER) ||
                          summary_calls(code, BUILTIN_GROUP) || summary_calls(code, BUILTIN_SUB_GROUP) ||
                          code->asked[OP_LOCAL_ID] || code->asked[OP_LOCAL_LINEAR_ID] ||
                          code->asked[OP_LOCAL_SIZE] || code->asked[OP_GROUP_ID] ||
                          code->asked[OP_NUM_GROUPS];
    walk_stmt(kernel->body, &(Visitor){.expr = note_assignment, .data = hints->assigned});
    walk_stmt(kernel->body, &(Visitor){.expr = note_sizes, .data = &walk});
    return hints;
}
