// analyzer/host/kernel_usage.h: what a kernel's body means for the host that launches it. Each is worked out
// once.
#pragma once

#include "analyzer/kernel/buffers.h"

typedef struct KernelUsage KernelUsage;

typedef struct {
    const Expr *highest_id; // The call that asks for an id in the highest dimension, or NULL.
    unsigned dimensions;    // That dimension, plus 1.
    bool asks_rank;         // It calls get_work_dim.
    bool asks_width;        // It asks for the size of the whole launch, as one that flattens its ids does.
} IdUse;

KernelUsage *kernel_usage_new(Arena *arena);
const IdUse *kernel_usage_ids(KernelUsage *usage, const Function *kernel);
// What every launch does to the memory of parameter `param`. An image's Actions have no `expr`.
const BufferUse *kernel_usage_buffer(KernelUsage *usage, const Function *kernel, unsigned param);
