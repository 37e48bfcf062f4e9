#include "analyzer/host/interp/vocabulary.h"

#include "analyzer/host/interp/c/libc.h"
#include "analyzer/host/interp/cxx/library.h"
#include "analyzer/host/interp/python/vocabulary.h"

static bool call_c_api(Machine *machine, const Function *function, const Call *call, Value *result) {
    return opencl_call(machine, function->name, call, result);
}

static bool is_c_api(const Function *function) {
    return api_find(function->name);
}

static const Vocabulary vocabulary_opencl = {.call = call_c_api, .leads_to_api = is_c_api};

static const Vocabulary *const vocabularies[] = {
    &vocabulary_python, &vocabulary_wrappers, &vocabulary_opencl,
    &vocabulary_cxx,    &vocabulary_libc,     &vocabulary_sdk,
};

bool vocabulary_call(Machine *machine, const Function *function, const Call *call, Value *result) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->call && vocabularies[i]->call(machine, function, call, result))
            return true;
    return false;
}

bool vocabulary_leads_to_api(const Function *function) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->leads_to_api && vocabularies[i]->leads_to_api(function))
            return true;
    return false;
}

void vocabulary_begin(Machine *machine, const Type *type, Value address) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->begin)
            vocabularies[i]->begin(machine, type, address);
}

void vocabulary_end(Machine *machine, const Type *type, Value address) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->end)
            vocabularies[i]->end(machine, type, address);
}

bool vocabulary_unknown_argument(Machine *machine, const Type *type, Value *result) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->unknown_argument && vocabularies[i]->unknown_argument(machine, type, result))
            return true;
    return false;
}

Value object_new(Machine *machine, const void *kind, Value fill) {
    Block *block = memory_new_block(&machine->memory, UNBOUNDED);
    block->object_kind = kind;
    memory_open(&machine->memory, block, fill);
    return value_start_of(block, NULL);
}

const void *object_kind(Value value) {
    return value_is_address(value) && value.pointer.offset == 0 ? value.pointer.block->object_kind : NULL;
}

static Value slot_address(Value object, unsigned slot) {
    return value_advance(object, value_integer(slot), sizeof(Scalar));
}

Value object_get(Machine *machine, Value object, unsigned slot) {
    return memory_load(&machine->memory, slot_address(object, slot), type_int(sizeof(Scalar), false));
}

void object_set(Machine *machine, Value object, unsigned slot, Value value) {
    memory_store(&machine->memory, slot_address(object, slot), type_int(sizeof(Scalar), false), value);
}
