// runner/ensure/buffer_uses.h: what `ensure` lines do with a buffer, as far as can be seen before a launch.
#pragma once

#include "analyzer/ir/launch_spec.h"

typedef struct {
    bool is_used;       // Before or after the launch.
    bool is_old_used;   // Before it.
    bool is_used_whole; // A fold or a counter ranges over it, however long it is.
    uint64_t length;    // In elements, up to the furthest subscript.
} BufferUses;

// `launch` may be NULL if the length is not wanted.
BufferUses buffer_uses_find(const Ensure *ensures, unsigned count, const Variable *buffer,
                            const Launch *launch);

static inline bool ensure_uses(const Ensure *ensure, const Variable *buffer) {
    return buffer_uses_find(ensure, 1, buffer, NULL).is_used;
}
