// analyzer/kernel/prover/bundles.h: gathers the accesses of a trace that differ only by multiples of one
// step, as those of unrolled code do. One question about two bundles can then settle all the pairs of their
// members.
#pragma once

#include "analyzer/kernel/prover/trace/trace.h"

typedef struct {
    GPtrArray *members;   // Of Event, in program order.
    const Event *summary; // An access that may be any of them. Of a single member, it is that.
    // An earlier bundle differs only in the barriers before it, which mean nothing to another group.
    bool is_repeat_in_launch;
} Bundle;

// Of Bundle: each distinct access to shared memory is in one. Where they are few, each has its own.
GArray *bundle_accesses(const Trace *trace);
