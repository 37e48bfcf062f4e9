// analyzer/core/witness.h: a launch with concrete numbers, and the work-items that go wrong in it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_DIMENSIONS = 3 };

typedef struct {
    const uint8_t *value; // The bytes of an argument that is passed by value; NULL if not known.
    uint64_t size; // Bytes in that value, or behind a global, constant or local pointer; 0 if not known.
} LaunchArg;

typedef enum { PERMIT_ALL, PERMIT_READS, PERMIT_WRITES } Permission;

typedef struct {
    unsigned dimensions;                                              // 0 if not known.
    uint64_t local_size[MAX_DIMENSIONS], global_size[MAX_DIMENSIONS]; // 0 if not known.
    LaunchArg *args; // One for each of the kernel's parameters.
    unsigned arg_count;
    const Permission *permissions; // For each parameter, what its buffer was made for; or NULL.
} Launch;

typedef struct {
    uint32_t local_id[MAX_DIMENSIONS], group_id[MAX_DIMENSIONS];
} WorkItem;

// A scalar that the buffer of parameter `param` must hold at byte `offset`.
typedef struct {
    unsigned param;
    uint64_t offset;
    unsigned size;
    uint8_t bytes[8];
} WitnessDatum;

typedef struct {
    Launch launch;
    const WitnessDatum *data; // The rest of each buffer may hold anything.
    size_t data_count;
    WorkItem items[2]; // A fault of one work-item names it twice.
} Witness;
