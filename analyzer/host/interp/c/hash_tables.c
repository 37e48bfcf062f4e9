// GLib's hash tables, as far as they keep kernels. What they hold is known only to points_to.c.
#include "analyzer/host/interp/cxx/library.h"

// The place of the value under the call's key.
static AbstractLocation location_of_value(Machine *machine, const Call *call) {
    Value key = call->args[1];
    if (key.kind == VALUE_POINTER) {
        g_auto(TextBuilder) builder = text_builder();
        memory_read_string(&machine->memory, key, UNBOUNDED, &builder);
        const Text text = text_view(&builder);
        key = text_is_complete(&text) ? value_integer(g_quark_from_string(text.bytes)) : value_unknown();
    }
    return location_under_key(call->args[0].location, key);
}

static bool call_hash_table(Machine *machine, const Function *function, const Call *call, Value *result) {
    if (call->count < 2 || !call->args[0].location.object || function->body)
        return false;
    const Type *kernel = wrapper_handle_type(OBJECT_KERNEL);
    if (g_str_equal(function->name, "g_hash_table_lookup")) {
        *result = points_to_load(machine, location_of_value(machine, call), kernel);
        return true;
    }
    if (call->count != 3 || (!g_str_equal(function->name, "g_hash_table_insert") &&
                             !g_str_equal(function->name, "g_hash_table_replace")))
        return false;
    points_to_store(machine, location_of_value(machine, call), kernel, call->args[2]);
    memory_expose(&machine->memory, call->args[1], EXPOSED_TO_READS);
    memory_expose(&machine->memory, call->args[2], EXPOSED_TO_WRITES);
    *result = value_unknown();
    return true;
}

const LibraryModel hash_tables_model = {.call = call_hash_table};
