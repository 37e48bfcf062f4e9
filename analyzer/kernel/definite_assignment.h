// analyzer/kernel/definite_assignment.h: definite assignment, by lane, for the variables that a kernel and
// its helpers declare with no value. It spares most kernels a run, and finds the reads that no assignment can
// reach.
#pragma once

#include "analyzer/kernel/fault.h"

typedef struct {
    bool has_local_memory;
    bool may_read_unset; // Some private variable is not set on every path to its reads.
    GArray *sure_reads;  // Of MemoryFault: the first use of each variable that is unset on every path to it.
} DefiniteAssignment;

DefiniteAssignment definite_assignment(Arena *arena, const Function *kernel);
