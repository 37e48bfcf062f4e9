// Modules, and the order in which a program's code is followed.
#include "analyzer/frontend/python/python.h"
#include "analyzer/host/interp/python/python.h"
#include "analyzer/ir/walk.h"

// Each module beside the host costs a start of Python.
enum { MAX_MODULES = 8 };
// Its place among a unit's functions; see python_compile.
enum { MODULE_BODY = 1 };
enum { STEPS_PER_IMPORT = 16, UNREACHED_STEPS = 1 << 17, ALL_UNREACHED_STEPS = 1 << 21 };

typedef struct {
    Python *python;
    bool is_initializer;
} AssignmentScan;

static bool note_changeable(const Expr *expr, void *data) {
    const AssignmentScan *scan = data;
    const Intrinsic intrinsic = intrinsic_called(expr);
    if (intrinsic == INTRINSIC_GLOBAL || intrinsic == INTRINSIC_NONLOCAL ||
        (intrinsic == INTRINSIC_SET_ATTRIBUTE && !scan->is_initializer))
        g_hash_table_add(scan->python->changeable,
                         GUINT_TO_POINTER(py_slot(scan->python, intrinsic_literal(expr)->string.bytes)));
    return true;
}

static Value open_module(Python *python, const Unit *unit, const char *name) {
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        AssignmentScan scan = {python, g_str_equal(function->name, "__init__")};
        walk_stmt(function->body, &(Visitor){.expr = note_changeable, .data = &scan});
    }
    const Value module =
        py_new_namespace(python, (PyObject){.sort = SORT_SCOPE, .parent = py_none(), .owner = py_none()});
    char *path = arena_own(python->arena, g_canonicalize_filename(unit->source->path, NULL), g_free);
    g_hash_table_insert(python->modules, path, arena_copy(python->arena, &module, 1, sizeof module));
    py_set_slot(python, module, py_slot(python, "__name__"), py_str(python, name));
    py_set_slot(python, module, py_slot(python, "__file__"), py_str(python, path));
    return module;
}

// The file of a module that lies beside the host, or in a package there.
static char *path_beside_host(const Python *python, const char *name) {
    g_autofree char *host = g_canonicalize_filename(python->machine->unit->source->path, NULL);
    g_autofree char *folder = g_path_get_dirname(host);
    g_autofree char *relative = g_strdelimit(g_strdup(name), ".", '/');
    return g_strconcat(folder, "/", relative, ".py", NULL);
}

Value py_import(Python *python, const char *name) {
    g_autofree char *path = path_beside_host(python, name);
    python->machine->memory.steps += STEPS_PER_IMPORT;
    const Value *known = g_hash_table_lookup(python->modules, path);
    const bool is_library = g_str_equal(name, "pyopencl") || g_str_equal(name, "numpy");
    if (is_library || !g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return py_external(python, name);
    if (known || g_hash_table_size(python->modules) > MAX_MODULES)
        return known ? *known : value_unknown();

    // What is wrong with that file is said when it is checked itself.
    g_autofree char *shown = source_display_path(path);
    const Source *source = source_load(python->machine->arena, shown, NULL);
    const Unit *unit = source ? python_compile(python->machine->arena, source, NULL) : NULL;
    if (!unit) {
        g_hash_table_insert(python->modules, arena_strdup(python->arena, path),
                            ARENA_NEW(python->arena, Value));
        return value_unknown();
    }
    const Value module = open_module(python, unit, name);
    py_run_in(python, module, unit->functions->pdata[MODULE_BODY]);
    return module;
}

void py_import_all(Python *python, Value module) {
    const PyObject *object = py_object(python, module);
    if (object->sort == SORT_EXTERNAL)
        g_ptr_array_add(python->star_imports, (char *)object->name);
    if (object->sort != SORT_SCOPE)
        return;
    python->machine->memory.steps += g_hash_table_size(python->slots);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, python->slots);
    for (void *name = NULL, *slot = NULL; g_hash_table_iter_next(&iterator, &name, &slot);) {
        const Value value = py_get_slot(python, module, GPOINTER_TO_UINT(slot));
        if (!py_is_absent(value) && *(const char *)name != '_')
            py_set_slot(python, python->scope, GPOINTER_TO_UINT(slot), value);
    }
}

// A state that is set aside is no path that waits, and so makes no event uncertain.
static void set_aside(Python *python, State *state) {
    Memory *memory = &python->machine->memory;
    if (!state)
        return;
    if (python->last_exit)
        state_free(memory, python->last_exit);
    else
        memory->live_states--;
    python->last_exit = state;
}

void py_end_path(Python *python) {
    State *state = state_take(&python->machine->memory);
    if (python->is_finishing)
        state_free(&python->machine->memory, state);
    else
        set_aside(python, state);
}

// The latest instance of `class`, or else a new one.
static Value some_instance(Python *python, Value class, const PyArgs *anything) {
    for (unsigned i = python->namespaces->len; i-- > 0;) {
        const Value candidate = g_array_index(python->namespaces, Value, i);
        const PyObject *object = py_object(python, candidate);
        if (object->sort == SORT_INSTANCE && py_object(python, object->parent) == py_object(python, class))
            return candidate;
    }
    return py_call(python, class, anything);
}

// Calls a function as another module or a callback might: with any arguments, after any other function.
static void run_unreached(Python *python, PyObject function) {
    static const PyArgs anything = {.positional.is_open = true, .named.is_open = true};
    py_expose(python, function.parent);
    py_havoc_changeable(python);
    if (py_is_given(function.owner) && function.binding != BINDS_NOTHING)
        function.receiver = function.binding == BINDS_CLASS
                                ? function.owner
                                : some_instance(python, function.owner, &anything);
    if (!python->machine->memory.state || g_hash_table_contains(python->machine->reached, py_body(&function)))
        return;
    const Value callee = py_token(python, function);
    py_expose(python, callee);
    py_havoc_changeable(python);
    py_call(python, callee, &anything);
}

static bool note_use(const Expr *expr, void *names) {
    const Intrinsic intrinsic = intrinsic_called(expr);
    if (intrinsic == INTRINSIC_LOAD || intrinsic == INTRINSIC_GET_ATTRIBUTE)
        g_hash_table_add(names, (char *)intrinsic_literal(expr)->string.bytes);
    return true;
}

// `used` holds the names to pass over for now, so that a function is followed from its callers if it can be.
static void run_all_unreached(Python *python, GHashTable *used, uint64_t last_step) {
    Machine *machine = python->machine;
    Memory *memory = &machine->memory;
    for (unsigned i = 0; i < python->definitions->len && python->last_exit; i++) {
        const PyObject *function = py_object(python, g_array_index(python->definitions, Value, i));
        const Function *body = py_body(function);
        if (body->loc.source != machine->unit->source || g_hash_table_contains(machine->reached, body) ||
            g_hash_table_contains(used, body->name))
            continue;
        if (memory->steps >= last_step || memory_is_spent(memory)) {
            machine->is_cut_short = true;
            return;
        }
        machine->step_limit = memory->steps + UNREACHED_STEPS;
        memory->state = state_copy(memory, python->last_exit);
        run_unreached(python, *function);
        set_aside(python, state_take(memory));
    }
}

void py_run_program(Python *python, const Function *body) {
    Machine *machine = python->machine;
    py_run_in(python, open_module(python, machine->unit, "__main__"), body);
    set_aside(python, state_take(&machine->memory));

    python->is_finishing = true;
    const uint64_t last_step = machine->memory.steps + ALL_UNREACHED_STEPS;
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < machine->unit->functions->len; i++)
        walk_stmt(((const Function *)machine->unit->functions->pdata[i])->body,
                  &(Visitor){.expr = note_use, .data = used});
    run_all_unreached(python, used, last_step);
    g_hash_table_remove_all(used);
    run_all_unreached(python, used, last_step);

    machine->memory.live_states += python->last_exit != NULL;
    state_free(&machine->memory, python->last_exit);
}
