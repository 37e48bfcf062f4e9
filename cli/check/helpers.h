// cli/check/helpers.h: finds the file that defines what a host only declares, by its text alone.
#pragma once

#include "analyzer/ir/unit.h"

// The files that one host had read, kept for the next, whose neighbours are much the same.
typedef struct HelperCache HelperCache;

HelperCache *helper_cache_new(Arena *arena);

// Of Source: the first of the files at `paths`, up to a few megabytes. They last until the next call.
GPtrArray *helpers_read(HelperCache *cache, Arena *arena, const GPtrArray *paths);

// Whether `file` seems to be another part of the host's program, rather than of another program.
bool helpers_may_link(const Source *file, const Unit *host);

// The one of `files` that `host` most likely takes a function or a variable from. NULL if none does, or two.
const Source *helpers_find(const GPtrArray *files, const Unit *host, const char *name);
