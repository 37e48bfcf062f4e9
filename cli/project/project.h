// cli/project/project.h: where a file's project and its repository begin, and the way from there to the file.
#pragma once

#define CONFIG_NAME ".clcheck.yaml"

char *project_absolute_path(const char *path);
// The way to the file at `path` from `folder`, which is absolute.
char *project_path_from(const char *folder, const char *path);

// The nearest folder at or above `folder` with a `.git`, as an absolute path; or NULL.
char *project_find_repository(const char *folder);
// The same, for a `.git` or a `.clcheck.yaml`.
char *project_find_root(const char *folder);
