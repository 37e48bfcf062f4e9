#include "analyzer/host/interp/vocabulary.h"

bool machine_step(Machine *machine) {
    Memory *memory = &machine->memory;
    if (++memory->steps > machine->step_limit)
        state_free(memory, state_take(memory));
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
    Block *block = block_of(machine, variable, variable->type->size);
    block->is_constant = variable->is_const;
    Value address = value_start_of(block, NULL);
    if (variable->storage == STORAGE_STATIC)
        address.home.holder = variable;
    return address;
}

Value machine_string(Machine *machine, const Expr *literal) {
    Block *block = block_of(machine, literal, literal->string.length + 1);
    const Value address = value_start_of(block, NULL);
    block->is_constant = true;
    if (state_cells(machine->memory.state, block).count > 0)
        return address;
    if (!block->text) {
        Text *text = ARENA_NEW(machine->memory.arena, Text);
        *text = (Text){.bytes = literal->string.bytes,
                       .length = literal->string.length,
                       .pieces = literal->string.pieces,
                       .piece_count = literal->string.piece_count};
        block->text = text;
    }
    memory_open(&machine->memory, block, value_text(block->text));
    return address;
}

void machine_declare(Machine *machine, const Variable *variable, Value fill) {
    const Value address = machine_address(machine, variable);
    memory_open(&machine->memory, address.pointer.block, fill);
    if (!variable->init) {
        if (variable->storage != STORAGE_PARAMETER)
            vocabulary_begin(machine, variable->type, address);
        return;
    }
    const Value value = machine_initial_value(machine, variable->init, variable->type);
    homes_note_store(machine, address.home, variable->type, value);
    memory_store(&machine->memory, address, variable->type, value);
}

void machine_end_variable(Machine *machine, const Variable *variable) {
    Block *block = g_hash_table_lookup(machine->blocks, variable);
    if (!block)
        return;
    if (state_cells(machine->memory.state, block).count > 0)
        vocabulary_end(machine, variable->type, value_start_of(block, NULL));
    memory_close(&machine->memory, block);
}

void machine_forget_number(Machine *machine, const Variable *variable) {
    if (variable->is_const || !type_is_number(variable->type))
        return;
    const Block *block = g_hash_table_lookup(machine->blocks, variable);
    if (block && state_cells(machine->memory.state, block).count > 0)
        memory_open(&machine->memory, block, value_unknown());
}

void machine_emit(Machine *machine, const ApiCall *call, const Operand *operands, Handle result,
                  const CallSite *site) {
    static const CallSite nowhere = {.callee = ""};
    const ApiEvent event = {
        .call = call,
        .operands = operands,
        .result = result,
        .site = site ? site : &nowhere,
        .is_certain = machine->memory.live_states == 1 && !(machine->frame && machine->frame->has_errors),
    };
    machine->sink.take(&event, machine->sink.data);
}
