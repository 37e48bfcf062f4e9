// runner/live/debug_info.h: the places in source that an address of a module stands for, from its DWARF.
#pragma once

#include "analyzer/core/arena.h"

#include <stdint.h>

typedef struct DebugInfo DebugInfo;

typedef struct {
    const char *file;
    uint32_t line, column; // The column is 0 if not known.
    const char *function;  // Or NULL.
} DebugFrame;

// Never fails: a module that cannot be read just has no frames. It is loaded `bias` from its own addresses.
DebugInfo *debug_info_open(Arena *arena, const char *path, uint64_t bias);
// Of DebugFrame: the place of the address, and then those of the inlined calls around it.
GArray *debug_info_frames(DebugInfo *info, uint64_t address);
