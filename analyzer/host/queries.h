// analyzer/host/queries.h: how many bytes each clGet*Info query gives, where the specification fixes that.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    uint32_t value;
    const char *type; // Of its result, or of the start of it.
    uint32_t size;
} InfoQuery;

// NULL if its result has no fixed size.
const InfoQuery *query_find(uint64_t value);
bool query_gives_handle(uint64_t value);
const InfoQuery *queries_all(size_t *count);
