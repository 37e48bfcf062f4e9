// analyzer/frontend/target/pyopencl.h: stand-ins for the headers that PyOpenCL puts on every kernel's include
// path. They have the same types and touch the same memory. A header that is found on the disk wins.
#pragma once

#include "analyzer/core/arena.h"

// Adds a CXUnsavedFile for each.
void pyopencl_supply_headers(Arena *arena, GArray *supplied);
