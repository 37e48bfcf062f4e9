// cli/project/project.h: what kind of file a path names, where its project is, and which files a folder
// holds. Paths that these functions return are as shown to the user, unless they are said to be absolute.
#pragma once

#include "analyzer/core/report.h"
#include "analyzer/ir/unit.h"

typedef enum { FILE_OTHER, FILE_KERNEL, FILE_C, FILE_CXX, FILE_PYTHON, FILE_HEADER } FileKind;

#define FILE_SET(kind) (1U << (kind))
#define HOST_FILES (FILE_SET(FILE_C) | FILE_SET(FILE_CXX) | FILE_SET(FILE_PYTHON))

// By its extension, in any case.
FileKind file_kind(const char *path);
bool file_is_host(FileKind kind);
Language file_language(FileKind kind);
// Whether a kernel file's text can be OpenCL C. Lisp and other languages use `.cl` too.
bool file_may_be_opencl_c(const Source *source);

char *project_absolute_path(const char *path);
// The way to the file at `path` from `folder`, which is absolute.
char *project_path_from(const char *folder, const char *path);

// The nearest folder at or above `folder` with a `.git`, as an absolute path; or NULL.
char *project_find_repository(const char *folder);
// The same, for a `.git` or a `.clcheck.yaml`.
char *project_find_root(const char *folder);

// The files of these kinds below `folder`. Leaves out hidden names, what `.gitignore` excludes,
// and what lies behind a link to a folder. Folders that cannot be read become failures in `report`.
GPtrArray *project_list_files(Arena *arena, const char *folder, unsigned kinds, Report *report);

typedef struct {
    unsigned kinds;
    bool (*visit)(const char *path, void *data); // False ends the search.
    void *data;
    GHashTable *searched; // A set of strings: folders that need not be entered again. The search adds to it.
} FileSearch;

// Visits the same files of `root`, those nearest to the file at `path` first. In a huge tree it stops early.
void project_search_around(Arena *arena, const char *path, const char *root, const FileSearch *search);
// Lists what such a search visits.
GPtrArray *project_list_around(Arena *arena, const char *path, const char *root, unsigned kinds);
