// analyzer/core/atomic_file.h: a file that takes the place of another only once all of it is written.
// Until then it has no name, so a full disk or a kill leaves the old file whole and nothing beside it.
// It needs only libc, since the device worker uses it too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int fd;          // Write to this. It is -1 once it is committed or discarded.
    char *path;      // With its symbolic links followed.
    char *temporary; // Its name meanwhile, on a file system that cannot do without one; else NULL.
    int write_errno; // Of the first write that failed, which then fails the commit; else 0.
} AtomicFile;

// These two give why they failed, or NULL. A path that exists must be a regular file that may be written,
// and it keeps its mode, its access list and its other attributes.
const char *atomic_file_open(AtomicFile *file, const char *path);
const char *atomic_file_commit(AtomicFile *file);

void atomic_file_write(AtomicFile *file, const void *bytes, size_t size);

// Does nothing to a file that is committed or discarded, or that could not be opened.
void atomic_file_discard(AtomicFile *file);
