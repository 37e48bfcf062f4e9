// cli/project/file_kind.h: what kind of file a path names.
#pragma once

#include "analyzer/ir/unit.h"

typedef enum { FILE_OTHER, FILE_KERNEL, FILE_C, FILE_CXX, FILE_PYTHON, FILE_BUILD, FILE_HEADER } FileKind;

#define FILE_SET(kind) (1U << (kind))
#define HOST_FILES (FILE_SET(FILE_C) | FILE_SET(FILE_CXX) | FILE_SET(FILE_PYTHON))

// By its extension, in any case, or by the name that a build tool looks for.
FileKind file_kind(const char *path);
bool file_is_host(FileKind kind);
Language file_language(FileKind kind);
// How long a host takes to parse, in C files.
unsigned file_parse_cost(FileKind kind);
// Whether a kernel file's text can be OpenCL C. Lisp and other languages use `.cl` too.
bool file_may_be_opencl_c(const Source *source);
