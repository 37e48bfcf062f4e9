// cli/index/includers.h: a kernel file may compile only as a part of another, which then shows what it means.
#pragma once

#include "cli/index/index.h"

// Appends, as dependents, the nearest few kernel files that include one of `inputs`, at any depth.
void includers_add(Arena *arena, Indexes *indexes, GPtrArray *inputs, bool is_shard);
