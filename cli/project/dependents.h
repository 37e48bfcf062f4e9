// cli/project/dependents.h: finds the reverse dependencies of the kernel files among the inputs: the hosts
// whose text suggests that they use them.
// A host that only seems to costs time and changes nothing, since just its findings on the inputs are kept.
#pragma once

#include "cli/project/inputs.h"

// Appends those that are not inputs already, with `is_dependent` set.
// `is_shard` says that the inputs are only some of the files in their folders.
void dependents_add(Arena *arena, Tree *tree, GPtrArray *inputs, bool is_shard);
