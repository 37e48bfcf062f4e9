// An escape analysis of kernels, for one question: has every call that may set a kernel's arguments been
// seen? If so the kernel is settled, and a parameter that none of those calls sets is never set.
#include "analyzer/host/interp/points_to.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/ir/eval.h"
#include "analyzer/ir/walk.h"

#include <string.h>

static void expose_object(Machine *machine, AbstractObject *object) {
    object->is_exposed = true;
    for (unsigned i = 0; i < object->stores->len; i++)
        points_to_add_members(machine, machine->points_to->exposed,
                              g_array_index(object->stores, StoredHandle, i).handle);
}

void points_to_expose(Machine *machine, Value value) {
    if (value.kind == VALUE_HANDLE)
        points_to_add_members(machine, machine->points_to->exposed, value.handle);
    for (unsigned i = 0; value.kind == VALUE_CELLS && i < value.cells.count; i++)
        points_to_expose(machine, value.cells.items[i].value);
}

// ---- Calls of code out of sight

void points_to_call_unseen(Machine *machine, const Call *call) {
    PointsTo *points_to = machine->points_to;
    for (unsigned i = 0; i < call->count; i++) {
        const Value value = call->args[i];
        points_to_expose(machine, value);
        const Type *type = call->expr && call->expr->call.count == call->count
                               ? expr_without_casts(call->expr->call.args[i])->type
                               : type_void();
        const Type *pointee = type->kind == TYPE_POINTER ? type->element : type;
        if (pointee->kind != TYPE_RECORD || type_is_library_class(pointee) ||
            pointee->record->field_count == 0) {
            if (value.location.object)
                expose_object(machine, (AbstractObject *)value.location.object);
            continue;
        }
        // Only code that knows a struct can look into it.
        for (unsigned j = 0; j < pointee->record->field_count; j++) {
            AbstractObject *field = (AbstractObject *)location_of_field(points_to, (AbstractLocation){0},
                                                                        pointee, &pointee->record->fields[j])
                                        .object;
            if (field && field->is_public)
                expose_object(machine, field);
        }
    }
}

// ---- Code in sight that was not followed

typedef struct {
    PointsTo *points_to;
    GHashTable *names; // Of the variables and fields whose handles it may pass on.
} HandleUseScan;

static void add_words(GHashTable *names, Loc loc) {
    if (!loc.source)
        return;
    for (Token token = lex_first(loc.source->text + loc.begin, LANGUAGE_CXX);
         token.kind != TOKEN_END && token.begin < loc.source->text + loc.end; token = lex_next(token))
        if (token.kind == TOKEN_IDENTIFIER)
            g_hash_table_add(names, g_strndup(token.begin, token.end - token.begin));
}

static bool scan_opaque_stmt(const Stmt *stmt, void *scan) {
    if (stmt->kind == STMT_OPAQUE)
        add_words(((HandleUseScan *)scan)->names, stmt->loc);
    return true;
}

static bool scan_opaque_expr(const Expr *expr, void *scan) {
    if (expr->kind == EXPR_OPAQUE)
        add_words(((HandleUseScan *)scan)->names, expr->loc);
    return true;
}

// To overwrite a handle, or to compare it, passes nothing on.
static bool scan_use(const Expr *expr, void *data) {
    HandleUseScan *scan = data;
    if (expr->kind == EXPR_ASSIGN) {
        walk_expr(expr->assign.value, &(Visitor){.expr = scan_use, .data = scan});
        return false;
    }
    if (expr->kind == EXPR_BINARY && binary_is_comparison(expr->binary.op) &&
        handle_kind(expr->binary.lhs->type) != OBJECT_NONE)
        return false;
    const char *name = expr->kind == EXPR_FIELD ? expr->field.field->name
                       : expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_STATIC
                           ? expr->variable->name
                           : NULL;
    if (name && points_to_holds_handles(scan->points_to, expr->type))
        g_hash_table_add(scan->names, g_strdup(name));
    return scan_opaque_expr(expr, scan);
}

// A header's functions come anew with each unit.
static void *identity_of(const Function *function) {
    return function->symbol ? (char *)g_intern_string(function->symbol) : (void *)function;
}

static void scan_function(const Machine *machine, const Function *function, HandleUseScan *scan) {
    const bool is_complete = g_hash_table_contains(machine->points_to->completed, identity_of(function));
    // A class has methods that nothing calls.
    const bool may_run = !function->is_method || linker_calls(machine->linker, function) ||
                         linker_uses_api(machine->linker, function);
    if (may_run)
        walk_stmt(function->body, &(Visitor){.stmt = scan_opaque_stmt,
                                             .expr = is_complete ? scan_opaque_expr : scan_use,
                                             .data = scan});
}

void settle_leave(Machine *machine, const Function *function) {
    PointsTo *points_to = machine->points_to;
    const bool is_cut = machine_is_spent(machine);
    if (!is_cut)
        g_hash_table_add(points_to->completed, identity_of(function));
    if (!is_cut && !machine->frame->has_errors)
        return;
    // Its own variables end here, so what the statements that were missed may do with them counts now.
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_scanned = is_cut;
    for (unsigned i = 0; i < function->variable_count; i++) {
        AbstractObject *object = g_hash_table_lookup(points_to->by_declaration, function->variables[i]);
        if (object && !is_scanned)
            walk_stmt(function->body, &(Visitor){.stmt = scan_opaque_stmt,
                                                 .expr = scan_opaque_expr,
                                                 .data = &(HandleUseScan){points_to, names}});
        is_scanned |= object != NULL;
        if (object && (is_cut || g_hash_table_contains(names, object->name)))
            expose_object(machine, object);
    }
}

static bool expose_local(const Expr *expr, void *data) {
    Machine *machine = data;
    AbstractObject *object = expr->kind == EXPR_VARIABLE
                                 ? g_hash_table_lookup(machine->points_to->by_declaration, expr->variable)
                                 : NULL;
    if (object && object->is_local)
        expose_object(machine, object);
    return true;
}

void points_to_skip(Machine *machine, const Stmt *stmt) {
    g_hash_table_add(machine->points_to->skipped, (Stmt *)stmt);
    if (linker_uses_api(machine->linker, machine->frame->function))
        walk_stmt(stmt, &(Visitor){.expr = expose_local, .data = machine});
}

// ---- The verdict

static bool is_open_to_others(const Machine *machine, const AbstractObject *object, GHashTable *names) {
    for (const AbstractObject *step = object; step; step = step->holder) {
        for (const AbstractObject *suffix = step; suffix; suffix = suffix->suffix)
            if (suffix->is_exposed)
                return true;
        if (g_hash_table_contains(names, step->name))
            return true;
    }
    return !sharers_are_followed(machine, object);
}

// A load that came before the kernels were known, and was not made again, may have led to any call.
static bool has_stale_load(const AbstractObject *object) {
    for (unsigned i = 0; i < object->loads->len; i++) {
        const UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, i);
        if (load->quality == ANSWER_NONE && points_to_quality(object, load) != ANSWER_NONE)
            return true;
    }
    return false;
}

void points_to_settle(Machine *machine) {
    PointsTo *points_to = machine->points_to;
    const GArray *kernels = choices_launched(machine->choices);
    if (kernels->len == 0 || machine->python)
        return;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HandleUseScan scan = {.points_to = points_to, .names = names};
    for (unsigned i = 0; i < points_to->units->len; i++) {
        const GPtrArray *functions = ((const Unit *)points_to->units->pdata[i])->functions;
        for (unsigned j = 0; j < functions->len; j++)
            scan_function(machine, functions->pdata[j], &scan);
    }
    GHashTableIter skipped;
    g_hash_table_iter_init(&skipped, points_to->skipped);
    for (void *stmt = NULL; g_hash_table_iter_next(&skipped, &stmt, NULL);)
        walk_stmt(stmt, &(Visitor){.expr = scan_use, .data = &scan});

    for (unsigned i = 0; i < points_to->objects->len; i++) {
        AbstractObject *object = points_to->objects->pdata[i];
        if (object->is_local)
            continue;
        const bool is_stale = has_stale_load(object);
        for (AbstractObject *step = object; is_stale && step;
             step = step->stores->len > 0 ? NULL : step->suffix)
            expose_object(machine, step);
        Truth is_open = TRUTH_UNKNOWN;
        for (unsigned j = 0; j < object->stores->len; j++) {
            const StoredHandle *store = &g_array_index(object->stores, StoredHandle, j);
            if (store->has_path || !store->handle || store->kind != OBJECT_KERNEL)
                continue;
            if (is_open == TRUTH_UNKNOWN)
                is_open = is_open_to_others(machine, object, names) ? TRUTH_TRUE : TRUTH_FALSE;
            if (is_open == TRUTH_TRUE)
                points_to_add_members(machine, points_to->exposed, store->handle);
        }
    }

    const bool has_stray_args = choices_have_stray_args(machine->choices);
    for (unsigned i = 0; i < kernels->len; i++) {
        const Handle kernel = g_array_index(kernels, Handle, i);
        if (!g_hash_table_contains(points_to->exposed, GSIZE_TO_POINTER(kernel)) &&
            !(has_stray_args && g_hash_table_contains(points_to->unrecorded, GSIZE_TO_POINTER(kernel))))
            machine_emit(machine, &api_settle, (Operand[]){operand_of_handle(kernel)}, 0, NULL);
    }
}
