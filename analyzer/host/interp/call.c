#include "analyzer/host/interp/vocabulary.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 64 };

static void bind_parameters(Machine *machine, const Function *function, const Call *call) {
    for (unsigned i = 0; i < function->param_count; i++) {
        const Variable *param = function->variables[i];
        machine_declare(machine, param, value_unknown());
        const Value address = machine_address(machine, param);
        const Value value = i < call->count ? call->args[i] : value_unknown();
        homes_note_store(machine, address.home, param->type, value);
        memory_store(&machine->memory, address, param->type, value);
    }
    if (call->count > function->param_count)
        machine->frame->varargs = varargs_gather(machine, function, call);
}

// Statements that did not compile may do anything with the handles that they can reach.
static void allow_for_errors(Machine *machine, const Call *call) {
    for (unsigned i = 0; i < call->count; i++)
        memory_expose(&machine->memory, call->args[i], REACH_READS);
    const GPtrArray *globals = linker_globals(machine->linker);
    for (unsigned i = 0; i < globals->len; i++)
        if (type_leads_to_handle(((const Variable *)globals->pdata[i])->type))
            memory_expose(&machine->memory, machine_address(machine, globals->pdata[i]), REACH_READS);
}

static void end_variables(Machine *machine, const Frame *frame) {
    for (unsigned i = frame->function->variable_count; i-- > 0;)
        machine_end_variable(machine, frame->function->variables[i]);
    if (frame->varargs.kind == VALUE_POINTER)
        memory_close(&machine->memory, frame->varargs.pointer.block);
}

// Nothing follows an entry point, so the paths that are left are all that matter.
void machine_leave_entry(Machine *machine, Value value, Loc loc) {
    Memory *memory = &machine->memory;
    memory_expose(memory, value, REACH_READS);
    if (!machine->is_in_main) {
        const bool is_early_exit = memory->live_states > 1;
        const unsigned displaced = memory->displaced->len;
        if (!is_early_exit) {
            end_variables(machine, machine->frame);
            machine_find_losses(machine, displaced, loc);
        }
        state_see_statuses(memory);
    }
    machine_end_program(machine, loc);
}

static void drop_waiting_jumps(Memory *memory, GHashTable *labels) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, labels);
    for (void *waiting = NULL; g_hash_table_iter_next(&iterator, NULL, &waiting);)
        state_free(memory, waiting);
    g_hash_table_unref(labels);
}

Value machine_enter(Machine *machine, const Function *function, const Call *call) {
    Memory *memory = &machine->memory;
    Frame *caller = machine->frame;
    Frame frame = {
        .caller = caller,
        .function = function,
        .call = call,
        .depth = caller ? caller->depth + 1 : 0,
        .has_errors = function->has_errors || (caller && caller->has_errors),
    };
    g_hash_table_add(machine->reached, (Function *)function);
    machine->frame = &frame;
    bind_parameters(machine, function, call);
    if (function->has_errors)
        allow_for_errors(machine, call);
    machine_run_open(machine, function->body);
    if (!caller)
        machine_leave_entry(machine, value_unknown(), function->loc);

    if (memory->state)
        frame.result = memory_join_values(memory, frame.result, value_unknown());
    state_join(memory, &memory->state, frame.returned);
    if (frame.labels)
        drop_waiting_jumps(memory, frame.labels);
    end_variables(machine, &frame);
    machine->frame = caller;
    return frame.result;
}

static bool can_enter(const Machine *machine, const Function *function) {
    for (const Frame *frame = machine->frame; frame; frame = frame->caller)
        if (frame->function == function || frame->depth >= MAX_CALL_DEPTH)
            return false;
    return function->body;
}

// A helper in another file may be what builds the host's kernels.
static void offer_source(Machine *machine, Value string, const CallSite *site) {
    g_auto(TextBuilder) builder = text_builder();
    memory_read_string(&machine->memory, string, UNBOUNDED, &builder);
    const Text text = text_view(&builder);
    if (text_is_complete(&text) && strstr(text.bytes, "kernel") && strchr(text.bytes, '{'))
        machine_emit(machine, &api_offer, &(Operand){.kind = OPERAND_TEXT, .text = &text}, 0, site);
}

// A vocabulary may pass arguments that are written nowhere.
static const Type *argument_type(const Call *call, unsigned position) {
    const Expr *expr = call->expr;
    return expr && expr->call.count == call->count ? expr->call.args[position]->type : type_void();
}

// Whether other files are meant to use a global, and not merely able to.
static bool is_published(const Machine *machine, const Variable *global) {
    return global->symbol && (global->is_extern || global->loc.source != machine->unit->source);
}

// The user's own code may set the globals that it can name, and through a callback any code may set them all.
static void forget_globals(Machine *machine, const Function *function, const Call *call) {
    bool calls_back = !function || function->body;
    bool calls_api = function && linker_uses_api(machine->linker, function);
    for (unsigned i = 0; i < call->count; i++) {
        if (call->args[i].kind == VALUE_FUNCTION) {
            calls_back = true;
            calls_api |= linker_uses_api(machine->linker, call->args[i].function);
        }
    }
    if (!calls_back && !function->loc.source)
        return;
    const GPtrArray *globals = linker_globals(machine->linker);
    for (unsigned i = 0; i < globals->len; i++) {
        const Variable *global = globals->pdata[i];
        if (calls_back || global->symbol)
            machine_forget_number(machine, global);
        if ((calls_api || !function || is_published(machine, global)) && type_leads_to_handle(global->type))
            memory_expose(&machine->memory, machine_address(machine, global), REACH_READS);
    }
}

// A function out of sight may change all that its arguments lead to.
static Value call_unknown(Machine *machine, const Function *function, const Call *call) {
    for (unsigned i = 0; i < call->count; i++) {
        const Type *type = argument_type(call, i);
        const bool is_read_only = type->kind == TYPE_POINTER && type->points_to_const;
        if (type->kind == TYPE_POINTER && type->element->size == 1)
            offer_source(machine, call->args[i], call->site);
        if (type->kind == TYPE_POINTER && !is_read_only)
            homes_note_store(machine, (Home){.holder = call->args[i].home.holder, .offset = ANY_OFFSET},
                             type->element, value_unknown());
        memory_expose(&machine->memory, call->args[i], is_read_only ? REACH_WRITES_BEYOND : REACH_WRITES);
    }
    forget_globals(machine, function, call);
    return value_unknown();
}

Value machine_invoke(Machine *machine, const Function *function, const Call *call) {
    Value result = value_unknown();
    if (function && vocabulary_call(machine, function, call, &result))
        return result;
    if (function && !function->body)
        function = loader_find_function(machine, function, call);
    return function && can_enter(machine, function) ? machine_enter(machine, function, call)
                                                    : call_unknown(machine, function, call);
}

static const Function *find_callee(Machine *machine, const Expr *expr) {
    if (expr->call.function)
        return expr->call.function;
    const Value pointer = machine_eval(machine, expr->call.pointer);
    return pointer.kind == VALUE_FUNCTION ? pointer.function : NULL;
}

Value machine_call(Machine *machine, const Expr *expr) {
    const Function *function = find_callee(machine, expr);
    g_autofree Value *args = g_new(Value, expr->call.count + 1);
    for (unsigned i = 0; i < expr->call.count; i++)
        args[i] = machine_eval(machine, expr->call.args[i]);
    if (!machine->memory.state || !machine->frame)
        return value_unknown();

    CallSite *site = machine_site(machine, function ? function->name : "", expr->loc);
    site->macro = expr->macro;
    const Call call = {.expr = expr, .site = site, .args = args, .count = expr->call.count};
    return machine_invoke(machine, function, &call);
}
