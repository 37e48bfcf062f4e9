// cli/project/shard.h: one share of the files, for `--shard`.
// A file's share depends only on its path in its project.
#pragma once

#include "cli/options/options.h"
#include "cli/project/inputs.h"

// Takes the inputs of the other shards out of `inputs`, and gives them.
GPtrArray *shard_split(Arena *arena, Shard shard, GPtrArray *inputs);
