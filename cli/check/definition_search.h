// cli/check/definition_search.h: finds the file that defines what a host only declares, by its text alone.
#pragma once

#include "analyzer/ir/unit.h"

// The files that one host had read, kept for the next, whose neighbours are much the same.
typedef struct SourceCache SourceCache;

SourceCache *source_cache_new(Arena *arena);

// Of Source: the first of the files at `paths`, up to a few megabytes. They last until the next call.
GPtrArray *source_cache_read(SourceCache *cache, Arena *arena, const GPtrArray *paths);

// Whether `file` seems to be another part of the host's program, rather than of another program.
bool may_link_with_host(const Source *file, const Unit *host);

// The one of `files` that `host` most likely takes a function or a variable from. NULL if none does, or two.
const Source *find_defining_file(const GPtrArray *files, const Unit *host, const char *name);
