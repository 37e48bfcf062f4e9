// Brings in the project's other files as they are needed, and gives the globals their first values.
#include "analyzer/host/interp/machine.h"
#include "analyzer/ir/eval.h"

// Characters, or a list of them.
static bool holds_text(const Type *type) {
    if (type_is_library_class(type))
        return g_str_equal(type->record->name, "std::basic_string");
    const bool is_indirect = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
    return is_indirect &&
           ((type->element->kind == TYPE_INT && type->element->size == 1) || holds_text(type->element));
}

// A zero that other files can name is there to be replaced.
static bool is_placeholder(const Variable *global) {
    Scalar first = {0};
    return global->symbol && global->init && arithmetic_type(global->type) &&
           eval_expr(global->init, NULL, NULL, &first) && first.u == 0;
}

// Only `main` finds the globals as they start: any other entry point may be called after some have changed.
static void start_global(Machine *machine, const Variable *global) {
    const Variable *defined = linker_definition(machine->linker, global);
    const bool is_constant =
        defined->is_const || !(linker_writes(machine->linker, global) || is_placeholder(defined));
    if (!machine->is_in_main && !(is_constant && defined->init)) {
        memory_open(&machine->memory, machine_address(machine, global).pointer.block, value_unknown());
        return;
    }
    // A file that is not in sight may set one that it can name, so that is unset rather than zero.
    const bool is_zero =
        !defined->symbol && !defined->is_extern && machine->unit->language != LANGUAGE_PYTHON;
    machine_declare(machine, defined, is_zero ? value_integer(0) : value_null_or_unset());
}

static void start_globals_from(Machine *machine, unsigned first) {
    static const Function initialiser = {.name = ""};
    Frame *caller = machine->frame;
    Frame frame = {.caller = caller, .function = &initialiser, .call = &(Call){0}};
    machine->frame = &frame;
    const GPtrArray *globals = linker_globals(machine->linker);
    for (unsigned i = first, count = globals->len; i < count; i++)
        start_global(machine, globals->pdata[i]);
    machine->frame = caller;
}

void loader_start_globals(Machine *machine) {
    const GPtrArray *globals = linker_globals(machine->linker);
    for (unsigned i = 0; i < globals->len; i++) {
        const Variable *global = linker_definition(machine->linker, globals->pdata[i]);
        if (global->is_extern && global->loc.source && holds_text(global->type) &&
            g_hash_table_add(machine->looked_up, (Variable *)global))
            loader_add_unit(machine, host_unit_defining(machine->options, global->name));
    }
    machine->memory.state = state_new(&machine->memory, NULL);
    start_globals_from(machine, 0);
}

// A global that was only declared so far gets its first value, unless it has been set meanwhile.
static void start_late(Machine *machine, const Variable *global) {
    const Block *block = machine_address(machine, global).pointer.block;
    const Cells cells = state_cells(machine->memory.state, block);
    if (cells.count == 1 && cells.items[0].value.kind == VALUE_UNSET && cells.items[0].size == block->size)
        machine_declare(machine, global, value_unset());
}

bool loader_add_unit(Machine *machine, const Unit *unit) {
    const unsigned known_globals = linker_globals(machine->linker)->len;
    if (!unit || !linker_add(machine->linker, unit))
        return false;
    if (!machine->memory.state)
        return true;
    const unsigned known_blocks = machine->memory.block_count;
    start_globals_from(machine, known_globals);
    for (unsigned i = 0; i < unit->globals->len; i++) {
        const Variable *global = unit->globals->pdata[i];
        if (global->init && linker_variable(machine->linker, global) != global)
            start_late(machine, global);
    }
    state_share(&machine->memory, known_blocks);
    return true;
}

static bool shares_handles(const Machine *machine) {
    const GPtrArray *globals = linker_globals(machine->linker);
    for (unsigned i = 0; i < globals->len; i++) {
        const Variable *global = globals->pdata[i];
        if (global->symbol && type_leads_to_handle(global->type))
            return true;
    }
    return false;
}

// Each file costs a parse, which a function that only works on numbers does not repay.
static bool may_matter(const Machine *machine, const Function *function, const Call *call) {
    if (function->param_count == 0 || holds_text(function->result) || type_leads_to_handle(function->result))
        return true;
    for (unsigned i = 0; i < function->param_count; i++) {
        const Type *type = function->variables[i]->type;
        if (type_leads_to_handle(type) || holds_text(type))
            return true;
    }
    // With no call of the API so far, it may be the one that makes them all.
    return call->count > function->param_count || machine->call_count == 0 || shares_handles(machine);
}

const Function *loader_find_function(Machine *machine, const Function *function, const Call *call) {
    const Function *linked = linker_function(machine->linker, function);
    if (linked->body || !function->symbol || !function->loc.source ||
        !g_hash_table_add(machine->looked_up, (Function *)function) || !may_matter(machine, function, call))
        return linked;
    loader_add_unit(machine, host_unit_defining(machine->options, function->name));
    return linker_function(machine->linker, function);
}
