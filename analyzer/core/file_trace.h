// analyzer/core/file_trace.h: all that a computation learns from the file system, so that a later run can
// tell whether it would learn the same. That includes the files that it looked for in vain. It stands in for
// libc's `stat`, `lstat`, `access` and `opendir`, and so sees what clang and GLib ask too. What is read
// through `open` or source_load is noted by those.
#pragma once

#include "analyzer/core/arena.h"

#include <stdbool.h>

#define FILE_TRACE_TYPE "a(yayay)"

typedef enum {
    TRACED_KIND,     // Whether it exists, what kind of file it is, and whether it may be read.
    TRACED_CONTENTS, // Also its bytes.
    TRACED_LISTING,  // Also the names in a folder.
} TracedAspect;

typedef struct FileTrace FileTrace;

FileTrace *file_trace_new(Arena *arena);
// Makes `trace`, which may be NULL, the one that takes notes. Returns the one that did.
FileTrace *file_trace_swap(FileTrace *trace);

// Call it before looking at the file. It keeps errno.
void file_trace_note(const char *path, TracedAspect aspect);
// Says that the computation depends on something that cannot be traced.
void file_trace_spoil(void);
// Adds the notes of `part`, as if that computation had been done again under `trace`.
void file_trace_merge(FileTrace *trace, const FileTrace *part);

// Floating; or NULL if the trace is spoilt, or some file has changed since it was noted.
GVariant *file_trace_pack(const FileTrace *trace);
// Whether all is as it was then. Files whose contents were noted count as read; see output_guard.h.
bool file_trace_holds(GVariant *packed);
