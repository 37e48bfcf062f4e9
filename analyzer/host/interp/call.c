#include "analyzer/host/interp/vocabulary.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 64 };

static void bind_parameters(Machine *machine, const Function *function, const Call *call) {
    for (unsigned i = 0; i < function->param_count; i++) {
        const Variable *param = function->variables[i];
        machine_declare(machine, param, value_unknown());
        if (i < call->count)
            memory_store(&machine->memory, machine_address(machine, param), param->type, call->args[i]);
    }
    // What `va_arg` gives is not followed.
    for (unsigned i = function->param_count; i < call->count; i++)
        memory_expose(&machine->memory, call->args[i], REACH_WRITES);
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
    machine_run(machine, function->body);

    if (memory->state)
        frame.result = memory_join_values(memory, frame.result, value_unknown());
    state_join(memory, &memory->state, frame.returned);
    if (frame.labels)
        drop_waiting_jumps(memory, frame.labels);
    for (unsigned i = 0; i < function->variable_count; i++)
        machine_end_variable(machine, function->variables[i]);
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

// A function out of sight may change all that its arguments lead to, and the user's own may set globals.
static Value call_unknown(Machine *machine, const Function *function, const Call *call) {
    for (unsigned i = 0; i < call->count; i++) {
        const Type *type = argument_type(call, i);
        const bool is_read_only = type->kind == TYPE_POINTER && type->points_to_const;
        if (type->kind == TYPE_POINTER && type->element->size == 1)
            offer_source(machine, call->args[i], call->site);
        if (type->kind == TYPE_POINTER && !is_read_only)
            homes_note_store(machine, call->args[i].home, type->element, value_unknown());
        memory_expose(&machine->memory, call->args[i], is_read_only ? REACH_WRITES_BEYOND : REACH_WRITES);
    }
    if (!function || function->loc.source)
        for (unsigned i = 0; i < machine->unit->globals->len; i++)
            machine_forget_number(machine, machine->unit->globals->pdata[i]);
    return value_unknown();
}

Value machine_invoke(Machine *machine, const Function *function, const Call *call) {
    Value result = value_unknown();
    if (function && vocabulary_call(machine, function, call, &result))
        return result;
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

    CallSite *site = ARENA_NEW(machine->arena, CallSite);
    *site = (CallSite){
        .callee = function ? function->name : "",
        .loc = expr->loc,
        .macro = expr->macro,
        .caller = machine->frame->call->site,
    };
    const Call call = {.expr = expr, .site = site, .args = args, .count = expr->call.count};
    return machine_invoke(machine, function, &call);
}
