// cli/project/helpers.h: finds the file that defines what a host only declares, by its text alone.
#pragma once

#include "analyzer/ir/unit.h"

// Of Source: the first of the files at `paths`, up to a few megabytes.
GPtrArray *helpers_read(Arena *arena, const GPtrArray *paths);

// Whether `file` seems to be another part of the host's program, rather than of another program.
bool helpers_may_link(const Source *file, const Unit *host);

// The one of `files` that `host` most likely takes a function or a variable from. NULL if none does, or two.
const Source *helpers_find(const GPtrArray *files, const Unit *host, const char *name);
