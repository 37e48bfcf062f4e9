// Names and attributes. A scope, a class and an instance each keep a name's value in that name's slot.
#include "analyzer/host/interp/python/python.h"

unsigned py_slot(Python *python, const char *name) {
    void *slot = NULL;
    if (!g_hash_table_lookup_extended(python->slots, name, NULL, &slot)) {
        slot = GUINT_TO_POINTER(g_hash_table_size(python->slots));
        g_hash_table_insert(python->slots, arena_strdup(python->arena, name), slot);
    }
    return GPOINTER_TO_UINT(slot);
}

Value py_new_namespace(Python *python, PyObject object) {
    const Value made = py_with_slots(python, object);
    g_array_append_val(python->namespaces, made);
    return made;
}

static Value parent_of(const Python *python, Value scope) {
    return py_object(python, scope)->parent;
}

// The innermost scope from `scope` outwards that has the name, or else the module.
static Value find_binding(Python *python, Value scope, unsigned slot) {
    while (py_is_absent(py_get_slot(python, scope, slot)) && py_is_given(parent_of(python, scope)))
        scope = parent_of(python, scope);
    return scope;
}

static Value location_of(Python *python, const char *name) {
    const PyObject *scope = py_object(python, python->scope);
    const void *how = scope->shared ? g_hash_table_lookup(scope->shared, name) : NULL;
    if (!how || !py_is_given(scope->parent))
        return python->scope;
    Value location = find_binding(python, scope->parent, py_slot(python, name));
    while (how == intrinsic_function(INTRINSIC_GLOBAL) && py_is_given(parent_of(python, location)))
        location = parent_of(python, location);
    return location;
}

void py_share(Python *python, const char *name, Intrinsic how) {
    PyObject *scope = py_object(python, python->scope);
    if (!scope->shared)
        scope->shared = arena_hash_table(python->arena, g_str_hash, g_str_equal);
    g_hash_table_insert(scope->shared, (char *)name, (Function *)intrinsic_function(how));
}

Value py_load(Python *python, const char *name) {
    const unsigned slot = py_slot(python, name);
    const Value value = py_get_slot(python, find_binding(python, location_of(python, name), slot), slot);
    symbol_suggest_name(&python->machine->memory, py_symbol(python, value), name);
    return py_is_absent(value) ? py_builtin(python, name) : value;
}

void py_store(Python *python, const char *name, Value value) {
    py_set_slot(python, location_of(python, name), py_slot(python, name), value);
}

Value py_run_in(Python *python, Value scope, const Function *body) {
    const Value outer = python->scope;
    const Call *call = python->call;
    python->scope = scope;
    g_array_append_val(python->scopes, scope);
    const Value result =
        machine_enter(python->machine, body, &(Call){.expr = call->expr, .site = call->site});
    g_array_set_size(python->scopes, python->scopes->len - 1);
    python->scope = outer;
    return result;
}

static Value find_in_bases(Python *python, Value class, unsigned slot) {
    const PyItems bases = py_object(python, class)->items;
    for (unsigned i = 0; i < bases.count && machine_step(python->machine); i++) {
        if (py_sort(python, bases.items[i]) != SORT_CLASS)
            continue;
        Value found = py_get_slot(python, bases.items[i], slot);
        if (py_is_absent(found))
            found = find_in_bases(python, bases.items[i], slot);
        if (!py_is_absent(found))
            return found;
    }
    return py_absent();
}

static Value find_in_class(Python *python, Value class, unsigned slot) {
    const Value own = py_get_slot(python, class, slot);
    return py_is_absent(own) ? find_in_bases(python, class, slot) : own;
}

// What a class's member is when it is read through `object`, which is that class or an instance.
static Value bind(Python *python, Value member, Value object) {
    PyObject method = *py_object(python, member);
    const bool is_instance = py_sort(python, object) == SORT_INSTANCE;
    if (method.sort != SORT_FUNCTION || method.binding == BINDS_NOTHING ||
        (!is_instance && method.binding != BINDS_CLASS))
        return member;
    method.receiver = is_instance && method.binding == BINDS_CLASS ? parent_of(python, object) : object;
    const Value bound = py_token(python, method);
    return method.binding == BINDS_AS_PROPERTY ? py_call(python, bound, &(PyArgs){0}) : bound;
}

static Value member_of(Python *python, Value value, const char *name) {
    const PyObject *object = py_object(python, value);
    const unsigned slot = py_slot(python, name);
    if (object->sort == SORT_SUPER)
        return bind(python, find_in_bases(python, object->owner, slot), object->receiver);
    if (object->sort == SORT_CLASS)
        return bind(python, find_in_class(python, value, slot), value);
    const Value own = py_get_slot(python, value, slot);
    return py_is_absent(own) && object->sort == SORT_INSTANCE
               ? bind(python, find_in_class(python, object->parent, slot), value)
               : own;
}

Value py_get_attribute(Python *python, Value value, const char *name) {
    const PyObject *object = py_object(python, value);
    const PySort sort = object->sort;
    Value found = py_absent();
    if (sort_is_namespace(sort) || sort == SORT_SUPER)
        found = member_of(python, value, name);
    else if (sort == SORT_EXTERNAL && py_is_absent(object->receiver))
        found = py_library_member(python, object->name, name);
    else if (sort == SORT_DTYPE && g_str_equal(name, "itemsize"))
        found = py_int(python, (int64_t)object->dtype->size);
    else if (sort == SORT_DTYPE && g_str_equal(name, "type"))
        found = value;
    else if (sort == SORT_PATH)
        found = py_path_attribute(python, value, name);
    else if (sort == SORT_NUMPY || sort == SORT_DEVICE_ARRAY)
        found = py_array_attribute(python, object, name);
    if (py_is_absent(found))
        found = py_opencl_attribute(python, value, name);
    return py_is_absent(found) ? py_method(python, sort == SORT_SUPER ? object->receiver : value, name)
                               : found;
}

void py_set_attribute(Python *python, Value target, const char *name, Value value) {
    PyObject *object = py_object(python, target);
    if (sort_is_namespace(object->sort)) {
        py_set_slot(python, target, py_slot(python, name), value);
    } else if (object->sort == SORT_NUMPY) {
        object->shape.rank = UNKNOWN_COUNT;
        object->dtype = g_str_equal(name, "dtype") ? NULL : object->dtype;
    } else {
        py_expose(python, value);
        g_hash_table_add(python->changeable, GUINT_TO_POINTER(py_slot(python, name)));
        py_havoc_changeable(python);
    }
}

static void havoc_in(Python *python, Value namespace) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, python->changeable);
    py_expose(python, namespace);
    for (void *key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const Value value = py_get_slot(python, namespace, GPOINTER_TO_UINT(key));
        const PySort sort = py_sort(python, value);
        python->machine->memory.steps++;
        if (sort != SORT_UNKNOWN && !py_is_lasting(python, value))
            py_set_slot(python, namespace, GPOINTER_TO_UINT(key), value_unknown());
    }
}

void py_havoc_changeable(Python *python) {
    memory_count_read(&python->machine->memory, python->namespaces->len * sizeof(Value));
    for (unsigned i = 0; i < python->namespaces->len; i++)
        if (py_is_exposed(g_array_index(python->namespaces, Value, i)))
            havoc_in(python, g_array_index(python->namespaces, Value, i));
}
