// analyzer/kernel/prover/access_groups.h: gathers the accesses of a trace that differ only by multiples of
// one step, as those of unrolled code do. One query about two groups can then discharge all the pairs of
// their members.
#pragma once

#include "analyzer/kernel/prover/trace/trace.h"

typedef struct {
    GPtrArray *members;   // Of Event, in program order.
    const Event *summary; // An access that may be any of them. Of a single member, it is that.
    // An earlier one differs only in the barriers before it, which mean nothing to another group.
    bool is_repeat_in_launch;
} AccessGroup;

// Of AccessGroup: each distinct access to shared memory is in one. Where they are few, each has its own.
GArray *group_accesses(const Trace *trace);
