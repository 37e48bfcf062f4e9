// The order in which a program's code is followed.
#include "analyzer/host/interp/python/python.h"
#include "analyzer/ir/walk.h"

enum { UNREACHED_STEPS = 1 << 18, ALL_UNREACHED_STEPS = 1 << 21 };
// A longer file has more functions, and each may have to make its own instance.
enum { STEPS_PER_BYTE = 32 };

typedef struct {
    Python *python;
    bool is_initializer;
} AssignmentScan;

static bool may_be_module(const Expr *target) {
    const char *name =
        intrinsic_called(target) == INTRINSIC_LOAD ? intrinsic_literal(target)->string.bytes : "";
    return !g_str_equal(name, "self") && !g_str_equal(name, "cls");
}

static bool note_changeable(const Expr *expr, void *data) {
    const AssignmentScan *scan = data;
    const Intrinsic intrinsic = intrinsic_called(expr);
    if (intrinsic != INTRINSIC_GLOBAL && intrinsic != INTRINSIC_NONLOCAL &&
        intrinsic != INTRINSIC_SET_ATTRIBUTE)
        return true;
    const char *name = intrinsic_literal(expr)->string.bytes;
    void *slot = GUINT_TO_POINTER(py_slot(scan->python, name));
    if (intrinsic == INTRINSIC_SET_ATTRIBUTE)
        g_hash_table_add(scan->python->assigned, slot);
    if (intrinsic == INTRINSIC_SET_ATTRIBUTE && !scan->is_initializer)
        g_hash_table_add(scan->python->changeable, slot);
    if (intrinsic != INTRINSIC_SET_ATTRIBUTE ||
        (may_be_module(expr->call.args[1]) && !g_str_has_prefix(name, "__")))
        g_hash_table_add(scan->python->rebindable, slot);
    return true;
}

void py_note_assignments(Python *python, const Unit *unit) {
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        AssignmentScan scan = {python, g_str_equal(function->name, "__init__") ||
                                           g_str_equal(function->name, "__post_init__")};
        walk_stmt(function->body, &(Visitor){.expr = note_changeable, .data = &scan});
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

State *py_keep_state(Python *python) {
    Memory *memory = &python->machine->memory;
    State *kept = state_copy(memory, memory->state);
    memory->live_states -= kept != NULL;
    return kept;
}

void py_end_keeping(Python *python, State *kept, bool goes_back) {
    Memory *memory = &python->machine->memory;
    memory->live_states += kept != NULL;
    if (goes_back)
        memory->state = kept;
    else
        state_free(memory, kept);
}

void py_end_path(Python *python) {
    State *state = state_take(&python->machine->memory);
    if (python->is_finishing || python->import_depth > 0)
        state_free(&python->machine->memory, state);
    else
        set_aside(python, state);
}

// The latest instance of `class`, or else a new one.
static Value some_instance(Python *python, Value class, const PyArgs *anything) {
    for (unsigned i = python->namespaces->len; i-- > 0;) {
        const Value candidate = g_array_index(python->namespaces, Value, i);
        const PyObject *object = py_object(python, candidate);
        if (object->sort == SORT_INSTANCE && py_object(python, object->parent) == py_object(python, class) &&
            state_has(python->machine->memory.state, candidate.pointer.block))
            return candidate;
    }
    // Its methods are worth following even if no path gets through `__init__`.
    Memory *memory = &python->machine->memory;
    State *before = py_keep_state(python);
    const Value instance = py_call(python, class, anything);
    const bool is_made = memory->state;
    py_end_keeping(python, before, !is_made);
    if (is_made)
        return instance;
    python->machine->step_limit = memory->steps + UNREACHED_STEPS;
    return py_new_namespace(python, (PyObject){.sort = SORT_INSTANCE, .parent = class});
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
        if (py_charged_steps(python) >= last_step || memory_is_spent(memory)) {
            machine->is_cut_short = true;
            return;
        }
        machine->step_limit = memory->steps + UNREACHED_STEPS;
        memory->state = state_copy(memory, python->last_exit);
        run_unreached(python, *function);
        if (g_str_equal(body->name, "__del__")) // No method runs after it.
            state_free(memory, state_take(memory));
        set_aside(python, state_take(memory));
    }
}

void py_run_program(Python *python, const Function *body) {
    Machine *machine = python->machine;
    py_run_in(python, py_open_module(python, machine->unit), body);
    set_aside(python, state_take(&machine->memory));

    python->is_finishing = true;
    const uint64_t last_step = py_charged_steps(python) + ALL_UNREACHED_STEPS +
                               (uint64_t)STEPS_PER_BYTE * machine->unit->source->length;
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
