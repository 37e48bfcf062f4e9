// cli/check/helper_cache.h: the helpers that a worker has parsed, kept for its next hosts, which mostly
// need the same few. A unit from here is what a fresh parse gives, and leaves the same file trace.
#pragma once

#include "analyzer/frontend/frontend.h"

typedef struct HelperCache HelperCache;

HelperCache *helper_cache_new(Arena *arena);

// NULL if the file cannot be read. `project` stands for the headers that `frontend` lists.
const Unit *helper_cache_load(HelperCache *cache, const void *project, const char *path,
                              const FrontendOptions *frontend);
// Drops those that were used longest ago. No unit may be in use.
void helper_cache_trim(HelperCache *cache);
