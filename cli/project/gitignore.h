// cli/project/gitignore.h: which paths the `.gitignore` files of a tree leave out, as gitignore(5) has it.
// Git itself is not asked. It would wait for ever on a `.gitignore` that is a pipe, versions before 2.41 take
// exponential time on some patterns, and starting it costs as much as checking a small file.
#pragma once

#include "analyzer/core/arena.h"

#include <stdbool.h>

// The rules that hold in one folder. NULL stands for none.
typedef struct Gitignore Gitignore;

// Those of `above`, which hold in the parent, and those of the folder's own file. `folder` is absolute.
// If that file cannot be read, the error is set and the result is `above`.
const Gitignore *gitignore_read(Arena *arena, const char *folder, const Gitignore *above, GError **error);

// Whether they name this entry of `folder`. What lies in an excluded folder is for the caller to leave out.
bool gitignore_excludes(const Gitignore *gitignore, const char *folder, const char *name, bool is_folder);
