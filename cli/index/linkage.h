// cli/index/linkage.h: which other files of a host's program define or use a name.
// A project may hold many programs. Two files are taken to mean the same thing by a name if a header that
// both include declares it, or failing that if they lie together. The answers depend on the files alone, and
// not on what was asked or parsed before.
#pragma once

#include "cli/index/index.h"

typedef struct {
    NameHash word;
    NameHash scope; // Its class or namespace, or 0.
} LinkName;

// From a name that may be qualified, and have template arguments.
LinkName link_name(const char *name);

// The C or C++ source from which `host` most likely takes a function or a variable. NULL if none, or two.
const IndexedFile *linkage_find_definer(Index *index, const IndexedFile *host, LinkName name);
// Of IndexedFile: the other sources that have any of `uses` for the name, nearest first. The caller frees it.
GPtrArray *linkage_find_users(Index *index, const IndexedFile *host, LinkName name, UseFlags uses);
// False if the function's definer is known, and no chain of calls leads from it to OpenCL.
bool linkage_may_reach_api(Index *index, const IndexedFile *host, LinkName function);
