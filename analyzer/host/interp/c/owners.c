// What each object was made from, so that a query for its context or its program gives the same handle.
#include "analyzer/host/interp/c/opencl.h"

typedef struct {
    ObjectKind kind;
    Handle owner; // 0 if it is not known.
} Ownership;

void owners_add(Machine *machine, Handle made, ObjectKind kind, Value owner) {
    if (!machine->owners)
        machine->owners = arena_hash_table(machine->memory.arena, NULL, NULL);
    const Ownership entry = {kind, owner.kind == VALUE_HANDLE ? owner.handle : 0};
    g_hash_table_insert(machine->owners, GSIZE_TO_POINTER(made),
                        arena_copy(machine->memory.arena, &entry, 1, sizeof entry));
}

static const Ownership *entry_of(const Machine *machine, Handle handle) {
    return machine->owners ? g_hash_table_lookup(machine->owners, GSIZE_TO_POINTER(handle)) : NULL;
}

Value owners_find(const Machine *machine, Value subject, ObjectKind kind) {
    const Ownership *entry = subject.kind == VALUE_HANDLE ? entry_of(machine, subject.handle) : NULL;
    while (entry) {
        const Handle owner = entry->owner;
        entry = entry_of(machine, owner);
        if (entry && entry->kind == kind)
            return value_handle(owner);
    }
    return value_unknown();
}
