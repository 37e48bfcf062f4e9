#include "analyzer/host/interp/vocabulary.h"
#include "analyzer/ir/walk.h"

enum { ENTRY_STEPS = 1 << 20, UNIT_STEPS = 1 << 22 };

// What can be seen of a unit without following it.
typedef struct {
    const Function *current;
    GHashTable *callers;  // From Function to an array of those that call it.
    GHashTable *uses_api; // Of Function, directly or through others.
    GHashTable *assigned; // Of Variable.
    Arena *arena;
} Survey;

static bool survey_expr(const Expr *expr, void *data) {
    Survey *survey = data;
    if (expr->kind == EXPR_ASSIGN)
        g_hash_table_add(survey->assigned, (Variable *)place_root(expr->assign.target));
    if (expr->kind != EXPR_CALL || !expr->call.function)
        return true;
    GPtrArray *callers = g_hash_table_lookup(survey->callers, expr->call.function);
    if (!callers) {
        callers = arena_ptr_array(survey->arena);
        g_hash_table_insert(survey->callers, (Function *)expr->call.function, callers);
    }
    g_ptr_array_add(callers, (Function *)survey->current);
    return true;
}

static void find_api_users(Survey *survey) {
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, survey->callers);
    for (void *callee = NULL; g_hash_table_iter_next(&iterator, &callee, NULL);)
        if (vocabulary_leads_to_api(callee))
            g_ptr_array_add(pending, callee);
    for (unsigned i = 0; i < pending->len; i++) {
        const GPtrArray *callers = g_hash_table_lookup(survey->callers, pending->pdata[i]);
        for (unsigned j = 0; callers && j < callers->len; j++)
            if (g_hash_table_add(survey->uses_api, callers->pdata[j]))
                g_ptr_array_add(pending, callers->pdata[j]);
    }
}

static Survey survey_unit(Arena *arena, const Unit *unit) {
    Survey survey = {
        .callers = arena_hash_table(arena, NULL, NULL),
        .uses_api = arena_hash_table(arena, NULL, NULL),
        .assigned = arena_hash_table(arena, NULL, NULL),
        .arena = arena,
    };
    const Visitor visitor = {.expr = survey_expr, .data = &survey};
    for (unsigned i = 0; i < unit->functions->len; i++) {
        survey.current = unit->functions->pdata[i];
        walk_stmt(survey.current->body, &visitor);
    }
    find_api_users(&survey);
    return survey;
}

static bool is_main(const Function *function) {
    return g_str_equal(function->name, "main");
}

// Any entry point but `main` may be called after others have changed the globals.
static bool has_initial_value(const Survey *survey, const Function *entry, const Variable *global) {
    const bool may_be_written =
        g_hash_table_contains(survey->assigned, global) ||
        (global->is_address_taken && global->type->kind != TYPE_POINTER && global->type->kind != TYPE_ARRAY);
    return is_main(entry) || global->is_const || !may_be_written;
}

// A global with no initialiser is unset rather than zero, since it may be defined in another file.
static void declare_globals(Machine *machine, const Survey *survey, const Function *entry) {
    for (unsigned i = 0; i < machine->unit->globals->len; i++) {
        const Variable *global = machine->unit->globals->pdata[i];
        if (has_initial_value(survey, entry, global) && global->init)
            machine_declare(machine, global, value_unknown());
        else if (is_main(entry))
            machine_declare(machine, global, (Value){.kind = VALUE_UNSET});
        else
            memory_open(&machine->memory, machine_address(machine, global).pointer.block, value_unknown());
    }
}

// A struct that the caller passes by address has unknown contents, but keeps what is stored in it.
static Value unknown_argument(Memory *memory, const Type *type) {
    if (type->kind != TYPE_POINTER || type->element->kind != TYPE_RECORD || type->element->size == 0)
        return value_unknown();
    Value pointer = value_start_of(memory_new_block(memory, UNBOUNDED), type->element);
    pointer.may_be_null = true;
    memory_open(memory, pointer.pointer.block, value_unknown());
    return pointer;
}

static void run_entry(Machine *machine, const Survey *survey, const Function *entry) {
    Memory *memory = &machine->memory;
    machine->step_limit = MIN(memory->steps + ENTRY_STEPS, UNIT_STEPS);
    if (memory->steps >= machine->step_limit)
        return;
    memory->state = state_new(memory);
    declare_globals(machine, survey, entry);
    g_autofree Value *args = g_new(Value, entry->param_count + 1);
    for (unsigned i = 0; i < entry->param_count; i++)
        if (!vocabulary_unknown_argument(machine, entry->variables[i]->type, &args[i]))
            args[i] = unknown_argument(memory, entry->variables[i]->type);
    machine_enter(machine, entry, &(Call){.args = args, .count = entry->param_count});
    state_free(memory, state_take(memory));
}

// Entry points are tried in this order, so that a function is followed from its callers where it can be.
typedef enum { RANK_MAIN, RANK_UNCALLED, RANK_UNREACHED, RANK_COUNT } Rank;

static Rank rank_of(const Survey *survey, const Function *function) {
    if (is_main(function))
        return RANK_MAIN;
    return g_hash_table_contains(survey->callers, function) ? RANK_UNREACHED : RANK_UNCALLED;
}

static void run_entries(Machine *machine, const Survey *survey, Rank rank) {
    const GPtrArray *functions = machine->unit->functions;
    for (unsigned i = functions->len; i-- > 0;) { // Callers tend to come last.
        const Function *function = functions->pdata[i];
        const bool is_relevant = rank == RANK_MAIN || g_hash_table_contains(survey->uses_api, function);
        if (function->body && is_relevant && rank_of(survey, function) == rank &&
            !g_hash_table_contains(machine->reached, function))
            run_entry(machine, survey, function);
    }
}

static void report_escape(Handle handle, void *data) {
    Machine *machine = data;
    if (g_hash_table_add(machine->escaped, GSIZE_TO_POINTER(handle)))
        machine_emit(machine, &api_escape, &(Operand){.kind = OPERAND_HANDLE, .handle = handle}, 0, NULL);
}

void host_interpret(Arena *arena, const Unit *unit, const HostOptions *options, ApiSink sink) {
    g_autoptr(Arena) scratch = arena_new();
    const Survey survey = survey_unit(scratch, unit);
    if (g_hash_table_size(survey.uses_api) == 0)
        return;

    Machine machine = {
        .arena = arena,
        .unit = unit,
        .options = options,
        .sink = sink,
        .blocks = arena_hash_table(scratch, NULL, NULL),
        .reached = arena_hash_table(scratch, NULL, NULL),
        .escaped = arena_hash_table(scratch, NULL, NULL),
        .files = arena_hash_table(scratch, g_str_hash, g_str_equal),
        .homes = homes_new(scratch),
    };
    memory_init(&machine.memory, scratch);
    machine.memory.on_escape = report_escape;
    machine.memory.data = &machine;

    for (Rank rank = RANK_MAIN; rank < RANK_COUNT; rank++)
        run_entries(&machine, &survey, rank);
    const GPtrArray *askers = homes_settle(machine.homes);
    for (unsigned i = 0; i < askers->len; i++)
        run_entry(&machine, &survey, askers->pdata[i]);
}
