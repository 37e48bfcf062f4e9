// cli/project.h: what kind of file a path names, where its project is, and which files a folder holds.
// Paths that these functions return are as shown to the user, unless they are said to be absolute.
#pragma once

#include "analyzer/core/report.h"

typedef enum { FILE_OTHER, FILE_KERNEL, FILE_C, FILE_CXX, FILE_PYTHON, FILE_HEADER } FileKind;

// By its extension, in any case.
FileKind file_kind(const char *path);
// Whether a kernel file's text can be OpenCL C. Lisp and other languages use `.cl` too.
bool file_may_be_opencl_c(const Source *source);

// The nearest folder at or above `folder` with a `.git`, as an absolute path; or NULL.
char *project_find_repository(const char *folder);
// The same, for a `.git` or a `.clcheck.yaml`.
char *project_find_root(const char *folder);

// The kernel and host files below `folder`, sorted. Leaves out hidden names, what `.gitignore` excludes,
// and what lies behind a link to a folder. Folders that cannot be read become failures in `report`.
GPtrArray *project_list_files(Arena *arena, const char *folder, Report *report);
