// runner/data/memory_budget.h: how much memory a run may take for its data, and whether a file fits in it.
#pragma once

#include "analyzer/core/arena.h"

#include <stdint.h>

// Half of what the machine, the container and `ulimit` allow. The rest is for the compilers, and for the
// device worker's copy of the data.
uint64_t memory_budget(void);

// Why the file cannot be read into `max_bytes`, or NULL. Asking first keeps a pipe or a device from blocking
// us.
const char *file_refusal(Arena *arena, const char *path, uint64_t max_bytes);
