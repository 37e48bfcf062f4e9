// The events for the effects of the host's own code: on memory that it has lent, on handles and on statuses.
#include "analyzer/host/interp/choices.h"

#include <string.h>

void machine_host_access(Machine *machine, const ApiCall *effect, Value address, int64_t size, Loc loc) {
    if (!value_is_address(address) || !address.pointer.block->is_lent || !machine->memory.state || size <= 0)
        return;
    const int64_t room = MIN(address.pointer.block->size, UNBOUNDED / 2) - address.pointer.offset;
    // An access of unknown size is sure to touch only its first byte.
    const int64_t sure = size < UNBOUNDED || effect == &api_host_free ? MIN(size, room) : 1;
    const Operand operands[] = {
        {.kind = OPERAND_MEMORY, .memory.address = value_event_address(address)},
        operand_of_number((uint64_t)MAX(sure, 1)),
    };
    machine_emit(machine, effect, operands, 0, machine_site(machine, effect->name, loc));
}

static bool is_lost(Machine *machine, Handle handle) {
    return !machine->frame->has_errors && !machine_is_spent(machine) &&
           !machine_has_lost_track(machine, handle) && !state_holds(&machine->memory, handle);
}

void machine_find_losses(Machine *machine, unsigned first, Loc loc) {
    GArray *displaced = machine->memory.displaced;
    if (displaced->len <= first)
        return;
    g_autoptr(GHashTable) judged = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = first; machine->memory.state && i < displaced->len; i++) {
        Handle *handle = &g_array_index(displaced, Handle, i);
        if (g_hash_table_add(judged, handle) && is_lost(machine, *handle))
            machine_emit(machine, &api_lose, &(Operand){.kind = OPERAND_HANDLE, .handle = *handle}, 0,
                         machine_site(machine, api_lose.name, loc));
    }
    g_array_set_size(displaced, first);
}

void machine_end_program(Machine *machine, Loc loc) {
    choices_end_path(machine);
    // While another path waits, this is an early way out.
    if (machine->is_in_main && machine->memory.state && machine->memory.live_states == 1)
        machine_emit(machine, &api_end, NULL, 0, machine_site(machine, api_end.name, loc));
    state_free(&machine->memory, state_take(&machine->memory));
}

CallStatus *machine_status(Machine *machine, const ApiCall *row, const Call *call) {
    if (!api_status_matters(row))
        return NULL;
    CallStatus *status = g_hash_table_lookup(machine->statuses, call->expr);
    if (!status) {
        status = ARENA_NEW(machine->memory.arena, CallStatus);
        *status = (CallStatus){.call = row, .site = call->site};
        g_hash_table_insert(machine->statuses, (Expr *)call->expr, status);
        g_ptr_array_add(machine->status_order, status);
    }
    if (machine->frame->has_errors)
        status_mark_checked(status);
    return status;
}

void machine_report_statuses(Machine *machine) {
    for (unsigned i = 0; i < machine->status_order->len; i++) {
        CallStatus *status = machine->status_order->pdata[i];
        if (status_is_checked(status))
            continue;
        const Text name = {.bytes = status->call->name, .length = strlen(status->call->name)};
        const ApiEvent event = {
            .call = &api_drop_status,
            .operands = &(Operand){.kind = OPERAND_TEXT, .text = &name},
            .site = status->site,
            .is_certain = true,
        };
        machine->sink.take(&event, machine->sink.data);
    }
}
