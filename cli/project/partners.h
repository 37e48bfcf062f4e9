// cli/project/partners.h: finds the hosts that may use the kernel files among the inputs, by their text.
// A host that only seems to costs time and changes nothing, since just its findings on the inputs are kept.
#pragma once

#include "cli/project/inputs.h"

// Appends those that are not inputs already, with `is_partner` set.
// `is_shard` says that the inputs are only some of the files in their folders.
void partners_add(Arena *arena, Tree *tree, GPtrArray *inputs, bool is_shard);
