// What all parts of the interpreter use: its budget, the memory of variables, and the sending of events.
#include "analyzer/host/interp/choices.h"

bool machine_is_spent(const Machine *machine) {
    return machine->memory.steps > machine->step_limit || memory_is_spent(&machine->memory);
}

// A helper that hashes a kernel's text can do without it. Code that makes calls of the API may not.
static void judge_use_of_stand_in(Machine *machine) {
    machine->memory.has_used_stand_in = false;
    if (machine->frame && linker_uses_api(machine->linker, machine->frame->function))
        memory_refute_stand_ins(&machine->memory);
    else
        stand_ins_doubt(machine->memory.stand_ins);
}

void machine_cut_short(Machine *machine, const Function *function) {
    CallSite *site = machine_site(machine, "", function ? function->loc : (Loc){0});
    site->function = function ? function->name : NULL;
    machine->is_cut_short = true;
    machine_emit(machine, &api_out_of_budget, NULL, 0, site);
}

bool machine_step(Machine *machine) {
    if (machine->memory.has_used_stand_in)
        judge_use_of_stand_in(machine);
    Memory *memory = &machine->memory;
    memory->steps++;
    if (memory->state && machine_is_spent(machine)) {
        machine_cut_short(machine, machine->frame ? machine->frame->function : NULL);
        state_free(memory, state_take(memory));
    }
    return memory->state;
}

static Block *block_of(Machine *machine, const void *key, uint64_t size) {
    Block *block = g_hash_table_lookup(machine->blocks, key);
    if (!block) {
        block = memory_new_block(&machine->memory, (int64_t)size);
        g_hash_table_insert(machine->blocks, (void *)key, block);
    }
    return block;
}

Value machine_address(Machine *machine, const Variable *variable) {
    variable = linker_variable(machine->linker, variable);
    Block *block = block_of(machine, variable, variable->type->size);
    block->is_constant = variable->is_const;
    Value address = value_start_of(block, NULL);
    address.location = location_of_variable(machine->points_to, variable);
    return address;
}

static Block *literal_block(Machine *machine, const Expr *literal) {
    Block *block = block_of(machine, literal, literal->string.length + 1);
    if (!block->text) {
        const Text text = {.bytes = literal->string.bytes,
                           .length = literal->string.length,
                           .pieces = literal->string.pieces,
                           .piece_count = literal->string.piece_count};
        block->text = arena_copy(machine->memory.arena, &text, 1, sizeof text);
        block->is_constant = true;
    }
    return block;
}

const Text *machine_literal_text(Machine *machine, const Expr *literal) {
    return literal_block(machine, literal)->text;
}

Value machine_string(Machine *machine, const Expr *literal) {
    Block *block = literal_block(machine, literal);
    if (state_cells(machine->memory.state, block).count == 0)
        memory_open(&machine->memory, block, value_text(block->text));
    return value_start_of(block, NULL);
}

void machine_declare(Machine *machine, const Variable *variable, Value fill) {
    const Value address = machine_address(machine, variable);
    memory_open(&machine->memory, address.pointer.block, fill);
    points_to_kill(address.location);
    if (!variable->init)
        return;
    const Value value = machine_initial_value(machine, variable->init, variable->type);
    points_to_store(machine, address.location, variable->type, value);
    memory_store(&machine->memory, address, variable->type, value);
}

void machine_end_variable(Machine *machine, const Variable *variable) {
    Block *block = g_hash_table_lookup(machine->blocks, variable);
    if (!block)
        return;
    if (state_has(machine->memory.state, block))
        machine_host_access(machine, &api_host_free, value_start_of(block, NULL), UNBOUNDED, variable->loc);
    memory_close(&machine->memory, block);
}

void machine_havoc_number(Machine *machine, const Variable *variable) {
    if (variable->is_const || !type_is_number(variable->type))
        return;
    const Block *block = g_hash_table_lookup(machine->blocks, variable);
    if (block && state_cells(machine->memory.state, block).count > 0)
        memory_open(&machine->memory, block, value_unknown());
}

bool machine_has_lost_track(const Machine *machine, Handle handle) {
    return g_hash_table_contains(machine->escaped, GSIZE_TO_POINTER(handle));
}

void machine_send(Machine *machine, ApiEvent event) {
    static const CallSite nowhere = {.callee = ""};
    const Memory *memory = &machine->memory;
    const bool has_gaps = machine->frame && (machine->frame->has_errors || machine_is_spent(machine));
    event.site = event.site ? event.site : &nowhere;
    event.is_certain = memory->live_states == 1 && !has_gaps;
    event.branch = memory->state && !has_gaps ? memory->state->branch : NULL;
    choices_before_event(machine, &event);
    machine->sink.take(&event, machine->sink.data);
    choices_after_event(machine, &event);
}

void machine_emit(Machine *machine, const ApiCall *call, const Operand *operands, Handle result,
                  const CallSite *site) {
    machine_send(machine, (ApiEvent){.call = call, .operands = operands, .result = result, .site = site});
}

CallSite *machine_site(Machine *machine, const char *callee, Loc loc) {
    const Frame *frame = machine->frame;
    CallSite *site = ARENA_NEW(machine->arena, CallSite);
    *site = (CallSite){
        .callee = callee,
        .loc = loc,
        .caller = frame ? frame->call->site : NULL,
        .function = frame && frame->function ? frame->function->name : NULL,
    };
    return site;
}
