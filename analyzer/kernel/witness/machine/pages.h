// analyzer/kernel/witness/machine/pages.h: the sparse memory of one run. Each byte has a value and its taint.
// A byte that nothing wrote is chosen on first use in a buffer, and is TAINT_UNSET elsewhere.
#pragma once

#include "analyzer/kernel/witness/code/bytecode.h"
#include "analyzer/kernel/witness/machine/data.h"

enum { PAGE_BYTES = 64, GRANULE_BYTES = 4, PAGE_CACHE_SIZE = 256 };

typedef struct Page Page;
typedef struct ShadowEntry ShadowEntry;

// Who has touched GRANULE_BYTES of shared memory; see shadow.c.
typedef struct {
    ShadowEntry *reads, *writes;
} Granule;

typedef struct {
    Arena *arena;
    Bytecode *bytecode;
    const Launch *launch;
    Data data;
    uint32_t item, group; // Whose private and local memory addresses now lead to.
    GArray *chosen;       // Of WitnessDatum.
    GHashTable *table;    // Of Page.
    Page *cache[PAGE_CACHE_SIZE];
} Pages;

Pages *pages_new(Arena *arena, Bytecode *bytecode, const Launch *launch, Data data);

// `type` is a number type.
TaintedScalar pages_load(Pages *pages, Address address, const Type *type);
void pages_store(Pages *pages, Address address, const Type *type, TaintedScalar cell);
// Copies a value of any type, adding `taint` to it. The result's value is a digest of the bytes.
TaintedScalar pages_copy(Pages *pages, Address to, Address from, const Type *type, Taint taint);
void pages_clear(Pages *pages, Address address, uint64_t size);
// Takes the value from a whole variable.
void pages_forget(Pages *pages, Address address, uint64_t size);

bool pages_is_unset(Pages *pages, Address address);
// Whether none of the bytes has been given a value.
bool pages_is_undef(Pages *pages, Address address, uint64_t size);
Granule *pages_granule(Pages *pages, Address address);
