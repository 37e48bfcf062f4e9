#include "analyzer/kernel/witness/code/slice.h"

#include "analyzer/ir/summary.h"
#include "analyzer/kernel/witness/code/compiler.h"
#include "analyzer/kernel/witness/code/counted_loop.h"

// A pass follows dependences backwards through the text, so only those that run against it need another.
enum { MAX_PASSES = 40 };

// What is known of a variable, of a function and its result, or of a counter within one loop.
typedef struct SliceNode SliceNode;
struct SliceNode {
    bool is_needed;                // Its value, if that is not in memory.
    bool is_read_outside_loops;    // Of a variable: outside those that begin by setting it.
    bool has_effect, is_performed; // Of a function.

    // A class has some memory, and all that may point into it. The facts below are those of its root.
    SliceNode *parent;
    bool is_shared, is_written, are_contents_needed;
};

struct Slice {
    GHashTable *roles; // From an Expr or a Stmt to its SliceRole.
    GHashTable *nodes; // From a Variable, a Function or a loop to its SliceNode.
    bool has_exchange; // A value may pass between work-items.
};

// A loop that begins by setting `counter`. Kernels use one counter for many loops, which that need not join.
typedef struct CounterScope {
    const struct CounterScope *outer;
    const Stmt *loop;
    const Variable *counter;
} CounterScope;

typedef struct {
    Arena *arena;
    Slice *slice;
    SliceCriterion criterion;
    SliceNode *integers; // The class of every pointer that is made from, or into, an integer.
    bool has_changed;

    SliceNode *function;
    const CounterScope *scope;
    const Stmt *break_target, *continue_target;
} Slicer;

static bool slice_expr(Slicer *s, const Expr *expr, bool is_needed);
static bool slice_stmt(Slicer *s, const Stmt *stmt);

static void set_fact(Slicer *s, bool *fact, bool holds) {
    s->has_changed |= holds && !*fact;
    *fact |= holds;
}

SliceRole slice_role(const Slice *slice, const void *node) {
    return slice ? (SliceRole)GPOINTER_TO_INT(g_hash_table_lookup(slice->roles, node)) : SLICE_COMPUTES;
}

static void set_role(Slicer *s, const void *node, SliceRole role) {
    if (role > SLICE_OMITS && role > slice_role(s->slice, node))
        g_hash_table_insert(s->slice->roles, (void *)node, GINT_TO_POINTER(role));
}

static SliceNode *node_of(Slicer *s, const void *key) {
    SliceNode *node = g_hash_table_lookup(s->slice->nodes, key);
    if (!node) {
        node = ARENA_NEW(s->arena, SliceNode);
        g_hash_table_insert(s->slice->nodes, (void *)key, node);
    }
    return node;
}

// ---- Points-to classes

static SliceNode *root_of(SliceNode *node) {
    for (; node->parent; node = node->parent)
        node->parent = node->parent->parent ? node->parent->parent : node->parent;
    return node;
}

// Either may be NULL, for a value that points nowhere.
static SliceNode *unify(Slicer *s, SliceNode *a, SliceNode *b) {
    if (!a || !b)
        return a ? a : b;
    a = root_of(a);
    b = root_of(b);
    if (a != b) {
        b->parent = a;
        a->is_shared |= b->is_shared;
        a->is_written |= b->is_written;
        a->are_contents_needed |= b->are_contents_needed;
        s->has_changed = true;
    }
    return a;
}

static bool holds_pointer(const Type *type) {
    for (unsigned i = 0; type->kind == TYPE_RECORD && i < type->record->field_count; i++)
        if (holds_pointer(type->record->fields[i].type))
            return true;
    return type->kind == TYPE_ARRAY ? holds_pointer(type->element)
                                    : type->kind == TYPE_POINTER || type->kind == TYPE_IMAGE;
}

// The class of a place, or of what a value points to.
static SliceNode *class_of(Slicer *s, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_VARIABLE: {
        SliceNode *root = root_of(node_of(s, expr->variable));
        set_fact(s, &root->is_shared,
                 expr->variable->storage == STORAGE_STATIC || expr->variable->space == SPACE_LOCAL);
        return root;
    }
    case EXPR_DEREF:
    case EXPR_LOAD:
    case EXPR_ADDRESS:
        return class_of(s, expr->operand);
    case EXPR_CAST:
    case EXPR_BITCAST:
        if (expr->operand->kind == EXPR_CONST)
            return NULL;
        return holds_pointer(expr->operand->type) ? class_of(s, expr->operand) : root_of(s->integers);
    case EXPR_INDEX:
        return class_of(s, expr->index.base);
    case EXPR_FIELD:
        return class_of(s, expr->field.base);
    case EXPR_SWIZZLE:
        return class_of(s, expr->swizzle.base);
    case EXPR_BINARY:
        return class_of(s, expr->binary.lhs);
    case EXPR_ASSIGN:
        return class_of(s, expr->assign.target);
    case EXPR_SELECT:
        return unify(s, class_of(s, expr->select.if_true), class_of(s, expr->select.if_false));
    case EXPR_COMMA:
        return class_of(s, expr->comma.second);
    case EXPR_BLOCK:
        return expr->block.result ? class_of(s, expr->block.result) : NULL;
    case EXPR_AGGREGATE: {
        SliceNode *all = NULL;
        for (unsigned i = 0; i < expr->list.count; i++)
            if (expr->list.items[i] && holds_pointer(expr->list.items[i]->type))
                all = unify(s, all, class_of(s, expr->list.items[i]));
        return all;
    }
    case EXPR_CALL:
        return expr->call.function ? root_of(node_of(s, expr->call.function)) : NULL;
    case EXPR_BUILTIN:
        return expr->builtin.builtin->kind == BUILTIN_ADDRESS_CAST ? class_of(s, expr->builtin.args[0])
                                                                   : root_of(s->integers);
    case EXPR_STRING:
    case EXPR_CONST:
    case EXPR_FUNCTION:
    case EXPR_UNARY:
    case EXPR_VECTOR:
    case EXPR_OPAQUE:
    case EXPR_OLD:
    case EXPR_FOLD:
        return NULL;
    }
    g_assert_not_reached();
}

static void flow_into(Slicer *s, SliceNode *target, const Expr *value) {
    if (value && holds_pointer(value->type))
        unify(s, target, class_of(s, value));
}

// ---- Reads and writes

static void note_effect_of_function(Slicer *s, bool has_effect) {
    set_fact(s, &s->function->has_effect, has_effect);
}

// Whether a read through `pointer` must be made: for its value, or because it may race.
static bool read_memory(Slicer *s, const Expr *pointer, bool is_needed) {
    SliceNode *class = class_of(s, pointer);
    if (!class)
        return is_needed;
    const bool may_race = class->is_shared && class->is_written;
    set_fact(s, &class->are_contents_needed, is_needed);
    s->slice->has_exchange |= is_needed && may_race;
    note_effect_of_function(s, may_race);
    return is_needed || may_race;
}

// What the slice does with a store at `site` through `pointer`: SLICE_COMPUTES if it needs the value.
static SliceRole write_memory(Slicer *s, const Expr *site, const Expr *pointer) {
    SliceNode *class = class_of(s, pointer);
    if (!class)
        return SLICE_OMITS;
    set_fact(s, &class->is_written, true);
    note_effect_of_function(s, class->is_shared || class->are_contents_needed);
    if (class->are_contents_needed || site == s->criterion.stores[0] || site == s->criterion.stores[1])
        return SLICE_COMPUTES;
    return class->is_shared ? SLICE_PERFORMS : SLICE_OMITS;
}

// The node of the value in `place`, or NULL if that is in memory.
static SliceNode *cell_node(Slicer *s, const Expr *place, bool is_read) {
    const Expr *holder = expr_holder(place);
    if (holder->kind != EXPR_VARIABLE || !variable_is_in_cells(holder->variable))
        return NULL;
    SliceNode *node = node_of(s, holder->variable);
    const CounterScope *scope = s->scope;
    while (scope && scope->counter != holder->variable)
        scope = scope->outer;
    set_fact(s, &node->is_read_outside_loops, is_read && !scope);
    return scope && !node->is_read_outside_loops ? node_of(s, scope->loop) : node;
}

static bool read_place(Slicer *s, const Expr *place, bool is_needed) {
    SliceNode *cell = cell_node(s, place, true);
    if (cell)
        set_fact(s, &cell->is_needed, is_needed);
    return cell || !expr_is_place(place) ? is_needed : read_memory(s, place, is_needed);
}

// Slices what says where `place` is. Like each slice_ function, it returns whether anything is kept.
static bool slice_location(Slicer *s, const Expr *place, bool is_needed) {
    const Expr *holder = expr_holder(place);
    if (holder->kind == EXPR_VARIABLE || holder->kind == EXPR_STRING)
        return is_needed;
    if (holder->kind != EXPR_INDEX)
        return slice_expr(s, holder->kind == EXPR_DEREF ? holder->operand : holder, is_needed);
    const bool keeps_index = slice_expr(s, holder->index.index, is_needed);
    return slice_expr(s, holder->index.base, is_needed) || keeps_index;
}

static bool slice_load(Slicer *s, const Expr *expr, const Expr *place, bool is_needed) {
    const bool is_performed = read_place(s, place, is_needed);
    set_role(s, expr, is_performed ? SLICE_PERFORMS : SLICE_OMITS);
    return slice_location(s, place, is_performed);
}

static bool slice_assignment(Slicer *s, const Expr *expr, bool is_needed) {
    const Expr *target = expr->assign.target;
    if (holds_pointer(target->type))
        flow_into(s, class_of(s, target), expr->assign.value);
    const SliceNode *cell = cell_node(s, target, false);
    const SliceRole store = !cell             ? write_memory(s, target, target)
                            : cell->is_needed ? SLICE_COMPUTES
                                              : SLICE_OMITS;
    const SliceRole role = is_needed ? SLICE_COMPUTES : store;
    if (expr->assign.is_update)
        read_place(s, target, role == SLICE_COMPUTES);
    set_role(s, expr, MIN(role, SLICE_PERFORMS));
    const bool keeps_value = slice_expr(s, expr->assign.value, role == SLICE_COMPUTES);
    return slice_location(s, target, role != SLICE_OMITS) || keeps_value;
}

// ---- Expressions

static bool needs_variable(const SliceNode *node, const Variable *variable) {
    return variable_is_in_cells(variable) ? node->is_needed : root_of((SliceNode *)node)->are_contents_needed;
}

static bool slice_all(Slicer *s, const Expr *const *exprs, unsigned count, bool is_needed) {
    bool is_kept = false;
    for (unsigned i = count; i-- > 0;)
        is_kept |= slice_expr(s, exprs[i], is_needed);
    return is_kept;
}

// For what orders work-items, jumps, or cannot be followed. The last stops a run of the slice too.
static bool keep_always(Slicer *s, const void *node) {
    note_effect_of_function(s, true);
    set_role(s, node, SLICE_PERFORMS);
    return true;
}

static bool slice_call(Slicer *s, const Expr *expr, bool is_needed) {
    const Function *function = expr->call.function;
    if (!function || !function->body || function->has_errors || function->param_count != expr->call.count) {
        s->slice->has_exchange = true;
        return keep_always(s, expr);
    }
    SliceNode *callee = node_of(s, function);
    const bool is_performed = is_needed || callee->has_effect;
    set_fact(s, &callee->is_needed, is_needed);
    set_fact(s, &callee->is_performed, is_performed);
    note_effect_of_function(s, callee->has_effect);
    set_role(s, expr, is_performed ? SLICE_PERFORMS : SLICE_OMITS);
    bool is_kept = is_performed;
    for (unsigned i = expr->call.count; i-- > 0;) {
        SliceNode *param = node_of(s, function->variables[i]);
        flow_into(s, param, expr->call.args[i]);
        is_kept |=
            slice_expr(s, expr->call.args[i], is_performed && needs_variable(param, function->variables[i]));
    }
    return is_kept;
}

static bool slice_builtin(Slicer *s, const Expr *expr, bool is_needed) {
    const Expr *const *args = expr->builtin.args;
    const unsigned count = expr->builtin.count;
    bool is_performed = is_needed, needs_operand = true;
    unsigned operand = count; // The argument that says what is stored, and not where.
    switch (expr->builtin.builtin->kind) {
    case BUILTIN_PURE:
    case BUILTIN_WORK_ITEM:
    case BUILTIN_IMAGE_QUERY:
    case BUILTIN_ADDRESS_CAST:
        break;
    case BUILTIN_INERT: // A launch that breaks a promise is no witness.
        is_performed |= expr->builtin.builtin->op == OP_ASSUME && keep_always(s, expr);
        break;
    case BUILTIN_UNPREDICTABLE:
        if (expr->builtin.builtin->op == OP_RECEIVE)
            is_performed |= write_memory(s, expr, args[count - 1]) != SLICE_OMITS;
        break;
    case BUILTIN_BARRIER:
    case BUILTIN_FENCE:
        is_performed = keep_always(s, expr);
        break;
    case BUILTIN_VLOAD:
    case BUILTIN_IMAGE_READ:
        is_performed = read_memory(s, args[expr->builtin.builtin->kind == BUILTIN_VLOAD], is_needed);
        break;
    case BUILTIN_VSTORE:
    case BUILTIN_POINTER_RESULT:
    case BUILTIN_IMAGE_WRITE: {
        const bool is_image = expr->builtin.builtin->kind == BUILTIN_IMAGE_WRITE;
        const SliceRole store = write_memory(s, expr, args[is_image ? 0 : count - 1]);
        is_performed |= store != SLICE_OMITS;
        needs_operand = is_needed || store == SLICE_COMPUTES;
        operand = is_image ? count - 1 : 0;
        break;
    }
    case BUILTIN_SUB_GROUP:
        // The work-items meet there even if the value that they bring is not needed.
        s->slice->has_exchange = is_performed = keep_always(s, expr);
        operand = 0;
        needs_operand = is_needed;
        if (expr->builtin.builtin->op == OP_BLOCK_READ) {
            read_memory(s, args[0], is_needed);
            operand = count;
        } else if (expr->builtin.builtin->op == OP_BLOCK_WRITE) {
            needs_operand = write_memory(s, expr, args[0]) == SLICE_COMPUTES;
            operand = count - 1;
        }
        break;
    case BUILTIN_ATOMIC:
        if (expr->builtin.builtin->op != OP_COMPARE_EXCHANGE_AT) {
            needs_operand = write_memory(s, expr, args[0]) == SLICE_COMPUTES;
            read_memory(s, args[0], is_needed);
            is_performed = true;
            operand = 1;
            break;
        }
        G_GNUC_FALLTHROUGH;
    case BUILTIN_SUB_GROUP_BARRIER:
    case BUILTIN_GROUP:
    case BUILTIN_ASYNC_COPY:
    case BUILTIN_WAIT_EVENTS:
        // The whole group takes part, and all that the call can reach is kept as it is.
        s->slice->has_exchange = is_performed = keep_always(s, expr);
        for (unsigned i = 0; i < count; i++)
            if (args[i]->type->kind == TYPE_POINTER && read_memory(s, args[i], true))
                write_memory(s, expr, args[i]);
        break;
    }
    set_role(s, expr, is_performed ? SLICE_PERFORMS : SLICE_OMITS);
    bool is_kept = is_performed;
    for (unsigned i = count; i-- > 0;)
        is_kept |= slice_expr(s, args[i], is_performed && (i != operand || needs_operand));
    return is_kept;
}

// `test` decides which of the other operands of `expr` are evaluated.
static bool slice_test(Slicer *s, const Expr *expr, const Expr *test, bool keeps_others) {
    set_role(s, expr, keeps_others ? SLICE_PERFORMS : SLICE_OMITS);
    return slice_expr(s, test, keeps_others);
}

static bool slice_expr(Slicer *s, const Expr *expr, bool is_needed) {
    if (!expr)
        return false;
    set_role(s, expr, is_needed ? SLICE_COMPUTES : SLICE_OMITS);
    switch (expr->kind) {
    case EXPR_VARIABLE:
    case EXPR_DEREF:
    case EXPR_INDEX:
    case EXPR_FIELD:
    case EXPR_SWIZZLE:
    case EXPR_STRING:
        return slice_load(s, expr, expr, is_needed);
    case EXPR_LOAD:
        return slice_load(s, expr, expr->operand, is_needed);
    case EXPR_CONST:
        return is_needed;
    case EXPR_ADDRESS:
        return slice_location(s, expr->operand, is_needed);
    case EXPR_CAST:
    case EXPR_BITCAST:
        if (!holds_pointer(expr->type) && expr->type->kind != TYPE_BOOL && expr->type->kind != TYPE_VOID)
            flow_into(s, s->integers, expr->operand);
        return slice_expr(s, expr->operand, is_needed);
    case EXPR_UNARY:
        return slice_expr(s, expr->unary.operand, is_needed);
    case EXPR_BINARY: {
        const bool keeps_rhs = slice_expr(s, expr->binary.rhs, is_needed);
        if (expr->binary.op >= BINARY_LOGICAL_AND)
            return slice_test(s, expr, expr->binary.lhs, keeps_rhs);
        return slice_expr(s, expr->binary.lhs, is_needed) || keeps_rhs;
    }
    case EXPR_ASSIGN:
        return slice_assignment(s, expr, is_needed);
    case EXPR_SELECT: {
        const Expr *const arms[] = {expr->select.if_true, expr->select.if_false};
        return slice_test(s, expr, expr->select.condition, slice_all(s, arms, 2, is_needed));
    }
    case EXPR_COMMA: {
        const bool keeps_second = slice_expr(s, expr->comma.second, is_needed);
        return slice_expr(s, expr->comma.first, false) || keeps_second;
    }
    case EXPR_VECTOR:
    case EXPR_AGGREGATE:
        return slice_all(s, expr->list.items, expr->list.count, is_needed) || is_needed;
    case EXPR_CALL:
        return slice_call(s, expr, is_needed);
    case EXPR_BUILTIN:
        return slice_builtin(s, expr, is_needed);
    case EXPR_BLOCK: {
        const bool keeps_result = slice_expr(s, expr->block.result, is_needed);
        const bool is_kept = slice_stmt(s, expr->block.body) || keeps_result || is_needed;
        set_role(s, expr, is_kept ? SLICE_PERFORMS : SLICE_OMITS);
        return is_kept;
    }
    case EXPR_OPAQUE:
    case EXPR_FUNCTION:
    case EXPR_OLD:
    case EXPR_FOLD:
        return keep_always(s, expr);
    }
    g_assert_not_reached();
}

// ---- Statements

static bool is_constant_place(const Expr *place, void *data) {
    const SliceNode *class = class_of(data, place);
    return !class || !class->is_written;
}

// The assignment of a plain integer variable with which `loop` begins, or NULL.
static const Expr *counter_start(const Stmt *loop) {
    const Expr *start = loop->loop.init && loop->loop.init->kind == STMT_EXPR ? loop->loop.init->expr : NULL;
    if (!start || start->kind != EXPR_ASSIGN || start->assign.is_update)
        return NULL;
    const Expr *target = start->assign.target;
    return target->kind == EXPR_VARIABLE && target->type->kind == TYPE_INT &&
                   variable_is_in_cells(target->variable)
               ? start
               : NULL;
}

typedef struct {
    const Variable *variable;
    bool is_found;
} Mention;

static bool find_mention(const Expr *expr, void *data) {
    Mention *mention = data;
    mention->is_found |= expr->kind == EXPR_VARIABLE && expr->variable == mention->variable;
    return true;
}

static bool slice_loop(Slicer *s, const Stmt *stmt) {
    const Slicer outer = *s;
    const Expr *start = counter_start(stmt);
    const CounterScope scope = {s->scope, stmt, start ? start->assign.target->variable : NULL};
    if (start) { // The counter's earlier value must reach neither this loop nor one around it.
        Mention mention = {scope.counter, false};
        walk_expr(start->assign.value, &(Visitor){.expr = find_mention, .data = &mention});
        for (const CounterScope *around = s->scope; around; around = around->outer)
            mention.is_found |= around->counter == scope.counter;
        set_fact(s, &node_of(s, scope.counter)->is_read_outside_loops, mention.is_found);
        s->scope = &scope;
    }
    s->break_target = s->continue_target = stmt;

    // What follows a loop that never ends never happens.
    const bool may_not_end = !loop_is_counted(stmt, is_constant_place, s);
    note_effect_of_function(s, may_not_end);
    const bool was_kept = slice_role(s->slice, stmt) != SLICE_OMITS;
    bool is_kept = slice_expr(s, stmt->loop.condition, was_kept) || may_not_end;
    is_kept |= slice_expr(s, stmt->loop.step, false);
    is_kept |= slice_stmt(s, stmt->loop.body);
    is_kept |= slice_stmt(s, stmt->loop.init);
    s->has_changed |= is_kept && !was_kept;

    s->scope = outer.scope;
    s->break_target = outer.break_target;
    s->continue_target = outer.continue_target;
    return is_kept;
}

static bool slice_switch(Slicer *s, const Stmt *stmt) {
    const Stmt *outer = s->break_target;
    const bool was_kept = slice_role(s->slice, stmt) != SLICE_OMITS;
    bool is_kept = false;
    s->break_target = stmt;
    for (unsigned i = stmt->choice.arm_count; i-- > 0;)
        is_kept |= slice_stmt(s, stmt->choice.arms[i].body);
    s->break_target = outer;
    is_kept |= slice_expr(s, stmt->choice.value, was_kept);
    s->has_changed |= is_kept && !was_kept;
    return is_kept;
}

static bool slice_by_kind(Slicer *s, const Stmt *stmt) {
    bool is_kept = false;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (unsigned i = stmt->block.count; i-- > 0;)
            is_kept |= slice_stmt(s, stmt->block.items[i]);
        return is_kept;
    case STMT_DECLARE: {
        SliceNode *node = node_of(s, stmt->variable);
        flow_into(s, node, stmt->variable->init);
        is_kept = needs_variable(node, stmt->variable);
        return slice_expr(s, stmt->variable->init, is_kept) || is_kept;
    }
    case STMT_EXPR:
        return slice_expr(s, stmt->expr, false);
    case STMT_IF:
        is_kept = slice_stmt(s, stmt->branch.otherwise);
        is_kept |= slice_stmt(s, stmt->branch.then);
        return slice_expr(s, stmt->branch.condition, is_kept);
    case STMT_LOOP:
        return slice_loop(s, stmt);
    case STMT_SWITCH:
        return slice_switch(s, stmt);
    case STMT_BREAK:
    case STMT_CONTINUE:
        return slice_role(s->slice, stmt->kind == STMT_BREAK ? s->break_target : s->continue_target) !=
               SLICE_OMITS;
    case STMT_RETURN:
        flow_into(s, s->function, stmt->expr);
        return slice_expr(s, stmt->expr, s->function->is_needed) || s->function->is_performed;
    case STMT_LABEL:
        // A jump to here passes by the start of the loops around it.
        for (const CounterScope *scope = s->scope; scope; scope = scope->outer)
            set_fact(s, &node_of(s, scope->counter)->is_read_outside_loops, true);
        return keep_always(s, stmt);
    case STMT_GOTO:
    case STMT_OPAQUE:
        return keep_always(s, stmt);
    }
    g_assert_not_reached();
}

static bool slice_stmt(Slicer *s, const Stmt *stmt) {
    const bool is_kept = stmt && slice_by_kind(s, stmt);
    set_role(s, stmt, is_kept ? SLICE_PERFORMS : SLICE_OMITS);
    return is_kept;
}

const Slice *slice_kernel(Arena *arena, const Function *kernel, SliceCriterion criterion) {
    if (kernel->summary->is_recursive)
        return NULL;
    Slice *slice = ARENA_NEW(arena, Slice);
    slice->roles = arena_hash_table(arena, NULL, NULL);
    slice->nodes = arena_hash_table(arena, NULL, NULL);
    Slicer s = {arena, slice, criterion, ARENA_NEW(arena, SliceNode), .has_changed = true};
    s.integers->is_shared = true;
    node_of(&s, kernel)->is_performed = true;
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        node_of(&s, param)->is_shared = holds_pointer(param->type);
        if (criterion.buffers_may_overlap && holds_pointer(param->type) && param->type->space != SPACE_LOCAL)
            unify(&s, s.integers, node_of(&s, param));
    }

    g_autoptr(GPtrArray) functions = functions_reached(kernel);
    for (unsigned pass = 0; s.has_changed && pass < MAX_PASSES; pass++) {
        s.has_changed = false;
        for (unsigned i = 0; i < functions->len; i++) {
            const Function *function = functions->pdata[i];
            s.function = node_of(&s, function);
            slice_stmt(&s, function->body);
        }
    }
    return s.has_changed ? NULL : slice;
}

bool slice_needs_variable(const Slice *slice, const Variable *variable) {
    const SliceNode *node = slice ? g_hash_table_lookup(slice->nodes, variable) : NULL;
    return !slice || (node && needs_variable(node, variable));
}

bool slice_has_independent_items(const Slice *slice) {
    return slice && !slice->has_exchange;
}
