// cli/index/dependents.h: finds the reverse dependencies of the inputs: the hosts that seem to build or
// launch the kernels which they hold or make. A host that only seems to costs time and changes nothing, since
// just its findings on the inputs are kept.
#pragma once

#include "cli/index/index.h"

// Appends those that are not inputs already, with `is_dependent` set, and sets each input's `host_cutoff`.
// `is_shard` says that the inputs are only some of the files in their folders, and `checks_hosts` that
// some rule for hosts is wanted.
void dependents_add(Arena *arena, Indexes *indexes, GPtrArray *inputs, bool is_shard, bool checks_hosts);
