// cli/project/gitignore.h: asks git which paths the `.gitignore` files of a tree leave out.
// Git is given an empty repository of our own, so it never reads the tree's config or hooks, the tree need
// not be a repository, and the answer is the same on every machine.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Gitignore Gitignore;

// Only the files in and below `root` count. NULL if git cannot be started.
Gitignore *gitignore_open(const char *root, GError **error);
void gitignore_close(Gitignore *gitignore);

// `path` is relative to the root, and passes through no symbolic link.
bool gitignore_excludes(Gitignore *gitignore, const char *path);
