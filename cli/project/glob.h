// cli/project/glob.h: patterns for paths, as `.gitignore` and the config have them.
// A pattern and a path are each the list of their names, ended by NULL. No pattern takes exponential time.
#pragma once

#include <stdbool.h>

// Whether this name of a pattern is `**`.
bool glob_spans_folders(const char *name);

// Each name is a pattern for fnmatch, except that `**` stands for any number of names.
bool glob_matches(char *const *pattern, char *const *names);
