// runner/footprint/footprint.h: how much of each buffer a launch can reach, whatever its data.
// It sizes the buffers that have no `arg`. It is an estimate, and nothing is reported on its word.
#pragma once

#include "analyzer/ir/ir.h"

typedef struct {
    uint64_t bytes;    // Up to the end of the furthest access that has a bound.
    bool is_unbounded; // Some access has none, as when its index comes from memory.
    bool is_read, is_written, is_updated_atomically;
} Footprint;

// One for each of the kernel's parameters. It takes the steps that it makes from `steps_left`, and gives NULL
// if they run out, as they do at once at a `goto`.
const Footprint *footprints_measure(Arena *arena, const Function *kernel, const Launch *launch,
                                    int64_t *steps_left);
