// analyzer/kernel/witness/machine/shadow.h: race detection with shadow memory, where barriers give the
// happens-before order. Each granule lists the sites that touched it. For each site it keeps enough accesses
// to name a partner for any later one, so every pair of sites that conflicts is found, whatever the order.
#pragma once

#include "analyzer/kernel/witness/machine/machine.h"

typedef struct {
    MemoryAccess access;
    ExecutionIndex position;
    const Item *item;
    const SyncPoint *barrier, *fence;
    uint32_t epoch, sub_epoch;
    uint64_t step;
    Address counter; // As in Item.
    bool is_repeat, has_acquired, has_spun, is_in_data_loop;
    bool follows_own_read, follows_own_write; // Of the same bytes, since the last barrier.
} ShadowAccess;

// Two accesses to the same bytes that nothing puts in order. At least one writes.
struct AccessPair {
    const Allocation *object;
    const ShadowAccess *earlier, *later; // As they ran.
};

// Records an access of `m->item` to shared memory, and the conflicts that it completes.
// Returns whether one of them does harm.
bool shadow_record(WitnessMachine *m, const Allocation *object, const MemoryAccess *access);

// Whether it is the store of `h[data[id]] += ...`.
bool shadow_is_data_update(const ShadowAccess *record);
