// cli/project/tree.h: which files lie in and around a folder. Each folder is read once, however often it is
// walked. A walk leaves out hidden names, what `.gitignore` excludes, and what lies behind a link to a
// folder. Its paths are as shown to the user.
#pragma once

#include "analyzer/core/report.h"
#include "cli/project/file_kind.h"

typedef struct Tree Tree;

Tree *tree_new(Arena *arena);

// The files of these kinds below `folder`. What cannot be read is told to `report`, which may be NULL.
GPtrArray *tree_list_files(Tree *tree, Arena *arena, const char *folder, unsigned kinds, Report *report);

typedef struct {
    unsigned kinds;
    void (*visit)(const char *path, void *data); // The path lasts only for the call.
    void *data;
    GHashTable *searched; // A set of strings: folders that need not be entered again. The search adds to it.
    size_t names_left;    // The search counts it down, and stops at 0.
} FileSearch;

// Visits the files below `root`, those nearest to the file at `path` first.
void tree_search_around(Tree *tree, const char *path, const char *root, FileSearch *search);
