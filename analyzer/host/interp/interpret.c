#include "analyzer/host/interp/choices.h"

static bool is_main(const Function *function) {
    static const char *const names[] = {"main", "wmain", "_tmain", "WinMain", NULL};
    return g_strv_contains(names, function->name);
}

// A struct that the caller passes by address has unknown contents, but keeps what is stored in it.
static Value unknown_argument(Machine *machine, const Type *type) {
    if (type->kind != TYPE_POINTER || type->element->kind != TYPE_RECORD || type->element->size == 0)
        return value_unknown();
    Value argument = memory_allocate(&machine->memory, UNBOUNDED, value_unknown());
    argument.pointer.pointee = type->element;
    argument.may_be_null = true;
    return argument;
}

static void run_entry(Machine *machine, const Function *entry) {
    Memory *memory = &machine->memory;
    budget_begin_entry(machine, entry);
    if (machine_is_spent(machine)) {
        machine_cut_short(machine, entry);
        return;
    }
    machine->is_in_main = is_main(entry);
    points_to_begin_entry(machine->points_to, entry);
    choices_begin_entry(machine->choices, entry);
    machine_emit(machine, &api_enter, NULL, 0, machine_site(machine, entry->name, entry->loc));
    loader_start_globals(machine);
    budget_begin_entry(machine, entry); // It does not pay for the globals.
    g_autofree Value *args = g_new(Value, entry->param_count + 1);
    for (unsigned i = 0; i < entry->param_count; i++)
        args[i] = unknown_argument(machine, entry->variables[i]->type);
    machine_enter(machine, entry, &(Call){.args = args, .count = entry->param_count});
    g_array_set_size(memory->displaced, 0);
    // A run that was cut short may have been about to look.
    for (unsigned i = 0; machine_is_spent(machine) && i < machine->status_order->len; i++)
        status_mark_checked(machine->status_order->pdata[i]);
}

// Entry points are tried in this order, so that a function is followed from its callers where it can be.
typedef enum { ENTRY_MAIN, ENTRY_UNCALLED, ENTRY_UNREACHED, ENTRY_PRIORITY_COUNT } EntryPriority;

static EntryPriority priority_of(const Linker *linker, const Function *function) {
    if (is_main(function))
        return ENTRY_MAIN;
    return linker_calls(linker, function) ? ENTRY_UNREACHED : ENTRY_UNCALLED;
}

static bool is_worth_entering(const Machine *machine, const Function *function) {
    if (!function->body || g_hash_table_contains(machine->reached, function))
        return false;
    return is_main(function) || linker_uses_api(machine->linker, function);
}

static void run_entries(Machine *machine, const Unit *unit) {
    for (EntryPriority priority = ENTRY_MAIN; priority < ENTRY_PRIORITY_COUNT; priority++) {
        for (unsigned i = unit->functions->len; i-- > 0;) { // Callers tend to come last.
            const Function *function = unit->functions->pdata[i];
            if (is_worth_entering(machine, function) && priority_of(machine->linker, function) == priority)
                run_entry(machine, function);
        }
    }
}

static void follow_sharers(Machine *machine) {
    for (const GPtrArray *units = NULL; (units = points_to_next_units(machine));) {
        for (unsigned i = 0; i < units->len; i++)
            loader_add_unit(machine, units->pdata[i]);
        for (unsigned i = 0; i < units->len; i++)
            run_entries(machine, units->pdata[i]);
    }
}

static void report_escape(Handle handle, void *data) {
    Machine *machine = data;
    if (g_hash_table_add(machine->escaped, GSIZE_TO_POINTER(handle)))
        machine_emit(machine, &api_escape, &(Operand){.kind = OPERAND_HANDLE, .handle = handle}, 0, NULL);
}

void host_interpret(Arena *arena, const Unit *unit, const HostOptions *options, ApiSink sink) {
    g_autoptr(Arena) scratch = arena_new();
    Machine machine = {
        .arena = arena,
        .unit = unit,
        .options = options,
        .sink = sink,
        .linker = linker_new(scratch, options),
        .blocks = arena_hash_table(scratch, NULL, NULL),
        .reached = arena_hash_table(scratch, NULL, NULL),
        .opaque_writes = arena_hash_table(scratch, NULL, NULL),
        .loader = loader_new(scratch),
        .budget = budget_new(scratch),
        .statuses = arena_hash_table(scratch, NULL, NULL),
        .status_order = arena_ptr_array(scratch),
        .escaped = arena_hash_table(scratch, NULL, NULL),
        .files = arena_hash_table(scratch, g_str_hash, g_str_equal),
        .points_to = points_to_new(scratch),
    };
    machine.side_effects = side_effect_table_new(scratch, machine.linker);
    memory_init(&machine.memory, scratch, arena);
    machine.memory.stand_ins = options->stand_ins;
    machine.memory.on_escape = report_escape;
    machine.memory.data = &machine;
    machine.choices = choices_new(&machine);

    loader_add_unit(&machine, unit);
    linker_look_ahead(machine.linker, unit);
    run_entries(&machine, unit);
    follow_sharers(&machine);
    for (const GPtrArray *askers = NULL; (askers = points_to_next_pass(machine.points_to));) {
        budget_begin_pass(&machine);
        for (unsigned i = 0; i < askers->len; i++)
            run_entry(&machine, askers->pdata[i]);
    }
    points_to_settle(&machine);
    loader_end(&machine);
    machine_report_statuses(&machine);
    if (machine.is_cut_short)
        machine_emit(&machine, &api_out_of_budget, NULL, 0, NULL);
}
