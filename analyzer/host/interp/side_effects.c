#include "analyzer/host/interp/side_effects.h"

#include "analyzer/host/interp/value.h"
#include "analyzer/ir/walk.h"

enum { MAX_MEMBER_DEPTH = 6 }; // Deep enough for a map of vectors of smart pointers.

struct SideEffectTable {
    Arena *arena;
    const Linker *linker;
    GHashTable *own;   // From a Function to the EffectScan of its body alone.
    GHashTable *whole; // From a Function or a Stmt to its SideEffects.
};

typedef struct {
    SideEffectTable *table;
    SideEffects effects;
    bool has_locals;       // Variables that are not static count too.
    GHashTable *positions; // From a Variable to its position in the effects, plus one.
    GPtrArray *callees;    // Of Function, each with a body.
} EffectScan;

SideEffectTable *side_effect_table_new(Arena *arena, const Linker *linker) {
    SideEffectTable *table = ARENA_NEW(arena, SideEffectTable);
    *table = (SideEffectTable){.arena = arena,
                               .linker = linker,
                               .own = arena_hash_table(arena, NULL, NULL),
                               .whole = arena_hash_table(arena, NULL, NULL)};
    return table;
}

void side_effect_table_clear(SideEffectTable *table) {
    g_hash_table_remove_all(table->own);
    g_hash_table_remove_all(table->whole);
}

static EffectScan *scan_new(SideEffectTable *table, bool has_locals) {
    EffectScan *scan = ARENA_NEW(table->arena, EffectScan);
    *scan = (EffectScan){.table = table,
                         .effects.variables = arena_array(table->arena, sizeof(VariableUse)),
                         .has_locals = has_locals,
                         .positions = arena_hash_table(table->arena, NULL, NULL),
                         .callees = arena_ptr_array(table->arena)};
    return scan;
}

static void note_use(EffectScan *scan, VariableUse use) {
    if (!use.variable || (use.variable->storage != STORAGE_STATIC && !scan->has_locals))
        return;
    use.variable = linker_variable(scan->table->linker, use.variable);
    GArray *uses = scan->effects.variables;
    const unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(scan->positions, use.variable));
    if (position == 0) {
        g_array_append_val(uses, use);
        g_hash_table_insert(scan->positions, (Variable *)use.variable, GUINT_TO_POINTER(uses->len));
        return;
    }
    VariableUse *known = &g_array_index(uses, VariableUse, position - 1);
    known->level = MAX(known->level, use.level);
    known->is_addressed |= use.is_addressed;
    known->takes_reference |= use.takes_reference;
}

static WriteLevel level_of(const Type *type) {
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR)
        return level_of(type->element);
    if (type_is_number(type))
        return type->kind == TYPE_INT && type->size == 1 ? WRITES_CHARACTERS : WRITES_NUMBERS;
    const Type *target = type->kind == TYPE_POINTER ? type->element : type;
    return target->kind == TYPE_VOID || type_leads_to_handle(type) ? WRITES_ANYTHING : WRITES_DATA;
}

// A library's string or list of numbers owns all that it leads to.
static bool may_hold_reference(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return may_hold_reference(type->element);
    if (!type_is_library_class(type))
        return type->kind == TYPE_POINTER || type->kind == TYPE_RECORD;
    return type_leads_to_handle(type) ||
           (type->record->argument_count > 0 && may_hold_reference(type->record->arguments[0]));
}

// `root` is the variable that holds what is written, or NULL if a pointer leads there.
static void note_store(EffectScan *scan, const Variable *root, const Type *type) {
    if (root) {
        note_use(scan, (VariableUse){root, level_of(type), .takes_reference = may_hold_reference(type)});
        return;
    }
    scan->effects.through_pointers = MAX(scan->effects.through_pointers, level_of(type));
    scan->effects.gives_references |= may_hold_reference(type);
}

// A library ends the objects that it holds.
static void note_destructors(EffectScan *scan, const Type *type, unsigned depth) {
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        type = type->element;
    if (type->kind != TYPE_RECORD || depth == MAX_MEMBER_DEPTH)
        return;
    const Record *record = type->record;
    const Function *destructor =
        record->destructor ? linker_function(scan->table->linker, record->destructor) : NULL;
    if (destructor && destructor->body)
        g_ptr_array_add(scan->callees, (Function *)destructor);
    scan->effects.calls_other_files |= destructor && !destructor->body;
    for (unsigned i = 0; i < record->argument_count; i++)
        note_destructors(scan, record->arguments[i], depth + 1);
    for (unsigned i = 0; !type_is_library_class(type) && i < record->field_count; i++)
        if (record->fields[i].type->kind != TYPE_POINTER)
            note_destructors(scan, record->fields[i].type, depth + 1);
}

// Code out of sight may write whatever the argument's type lets it. The cast to `void *` tells nothing.
static void note_given(EffectScan *scan, const Expr *argument) {
    const bool is_read_only = argument->type->kind == TYPE_POINTER && argument->type->points_to_const;
    argument = expr_without_casts(argument);
    const Type *type = argument->type;
    scan->effects.gives_references |= type_leads_to_handle(type);
    if (type->kind == TYPE_RECORD) // An iterator or a closure.
        note_store(scan, NULL, type);
    if (type->kind != TYPE_POINTER || handle_kind(type) != OBJECT_NONE || argument->kind == EXPR_CONST ||
        argument->kind == EXPR_FUNCTION)
        return;
    const Expr *place = argument->kind == EXPR_ADDRESS ? argument->operand : NULL;
    if (place && place->kind == EXPR_STRING)
        return;
    const Type *target = type->element;
    // A stream or a FILE is a library's own.
    const bool is_foreign = target->kind == TYPE_RECORD && !target->record->loc.source &&
                            !type_is_library_class(target) && !type_leads_to_handle(target);
    if (is_foreign) {
        scan->effects.through_pointers = MAX(scan->effects.through_pointers, WRITES_NUMBERS);
        return;
    }
    if (!is_read_only && !type->points_to_const) {
        note_store(scan, place ? place_root(place) : NULL, target);
        note_destructors(scan, target, 0);
    }
    if (may_hold_reference(target))
        note_store(scan, NULL, target->kind == TYPE_POINTER ? target->element : target);
}

// `function` may be NULL.
static void note_callback(EffectScan *scan, const Function *function) {
    function = function ? linker_function(scan->table->linker, function) : NULL;
    if (function && function->body)
        g_ptr_array_add(scan->callees, (Function *)function);
}

// Whether a library that is given `argument` can call code that the text does not name.
static bool is_unnamed_callable(const Expr *argument) {
    const Type *type = argument->type->is_reference ? argument->type->element : argument->type;
    if (type_is_library_class(type))
        return g_str_equal(type->record->name, "std::function");
    const ExprKind kind = expr_without_casts(argument)->kind;
    return type->kind == TYPE_POINTER && type->element->kind == TYPE_OPAQUE && kind != EXPR_FUNCTION &&
           kind != EXPR_CONST;
}

static void note_call(EffectScan *scan, const Expr *call) {
    const Linker *linker = scan->table->linker;
    const Function *callee = call->call.function ? linker_function(linker, call->call.function) : NULL;
    scan->effects.may_do_anything |= !callee;
    if (callee && callee->body) {
        g_ptr_array_add(scan->callees, (Function *)callee);
        return;
    }
    const bool is_users = !callee || callee->loc.source;
    scan->effects.calls_other_files |= is_users;
    note_callback(scan, callee ? callee->callback : NULL);
    for (unsigned i = 0; i < call->call.count; i++) {
        note_given(scan, call->call.args[i]);
        scan->effects.may_do_anything |= is_unnamed_callable(call->call.args[i]);
        scan->effects.gives_references |= is_users && may_hold_reference(call->call.args[i]->type);
    }
}

static void note_opaque_parts(EffectScan *scan, const Expr *const *parts, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (expr_is_place(parts[i]))
            note_store(scan, place_root(parts[i]), parts[i]->type);
        note_given(scan, parts[i]);
    }
}

static bool scan_expr(const Expr *expr, void *data) {
    EffectScan *scan = data;
    if (expr->kind == EXPR_VARIABLE) {
        note_use(scan, (VariableUse){.variable = expr->variable});
    } else if (expr->kind == EXPR_ADDRESS) {
        note_use(scan, (VariableUse){place_root(expr->operand), .is_addressed = true});
    } else if (expr->kind == EXPR_ASSIGN) {
        note_store(scan, place_root(expr->assign.target), expr->assign.target->type);
    } else if (expr->kind == EXPR_CALL) {
        note_call(scan, expr);
    } else if (expr->kind == EXPR_FUNCTION) { // Whoever is given it may call it.
        note_callback(scan, expr->function);
    } else if (expr->kind == EXPR_OPAQUE) {
        note_opaque_parts(scan, expr->opaque.parts, expr->opaque.count);
    } else if (expr->kind == EXPR_BUILTIN) {
        note_opaque_parts(scan, expr->builtin.args, expr->builtin.count);
    }
    return true;
}

static bool scan_stmt(const Stmt *stmt, void *data) {
    EffectScan *scan = data;
    scan->effects.may_do_anything |= stmt->kind == STMT_OPAQUE;
    return true;
}

static EffectScan *scan_body(SideEffectTable *table, const Stmt *body, bool has_locals) {
    EffectScan *scan = scan_new(table, has_locals);
    walk_stmt(body, &(Visitor){.stmt = scan_stmt, .expr = scan_expr, .data = scan});
    return scan;
}

// Adds all that the scan's callees do, and theirs.
static void add_callees(EffectScan *scan) {
    SideEffectTable *table = scan->table;
    SideEffects *effects = &scan->effects;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    while (scan->callees->len > 0) {
        Function *callee = g_ptr_array_steal_index(scan->callees, scan->callees->len - 1);
        if (!g_hash_table_add(seen, callee))
            continue;
        EffectScan *own = g_hash_table_lookup(table->own, callee);
        if (!own)
            g_hash_table_insert(table->own, callee, own = scan_body(table, callee->body, false));
        for (unsigned i = 0; i < own->effects.variables->len; i++)
            note_use(scan, g_array_index(own->effects.variables, VariableUse, i));
        effects->through_pointers = MAX(effects->through_pointers, own->effects.through_pointers);
        effects->gives_references |= own->effects.gives_references;
        effects->calls_other_files |= own->effects.calls_other_files;
        effects->may_do_anything |= own->effects.may_do_anything || callee->has_errors;
        g_ptr_array_extend(scan->callees, own->callees, NULL, NULL);
    }
    for (unsigned i = 0; i < effects->variables->len; i++)
        effects->gives_references |= g_array_index(effects->variables, VariableUse, i).takes_reference;
    if (effects->may_do_anything) {
        effects->through_pointers = WRITES_ANYTHING;
        effects->gives_references = true;
    }
}

const SideEffects *side_effects_of_function(SideEffectTable *table, const Function *function) {
    const SideEffects *known = g_hash_table_lookup(table->whole, function);
    if (known)
        return known;
    EffectScan *scan = scan_new(table, false);
    scan->effects.gives_references = may_hold_reference(function->result);
    g_ptr_array_add(scan->callees, (Function *)function);
    add_callees(scan);
    g_hash_table_insert(table->whole, (Function *)function, &scan->effects);
    return &scan->effects;
}

const SideEffects *side_effects_of_loop(SideEffectTable *table, const Stmt *loop) {
    const SideEffects *known = g_hash_table_lookup(table->whole, loop);
    if (known)
        return known;
    EffectScan *scan = scan_body(table, loop, true);
    add_callees(scan);
    g_hash_table_insert(table->whole, (Stmt *)loop, &scan->effects);
    return &scan->effects;
}
