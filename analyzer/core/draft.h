// analyzer/core/draft.h: a file that takes the place of another only once all of it is written.
// Until then it has no name, so a full disk or a kill leaves the old file whole and nothing beside it.
// It needs only libc, since the device worker uses it too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int fd;          // Write to this. It is -1 once the draft has ended.
    char *path;      // With its symbolic links followed.
    char *temporary; // Its name meanwhile, on a file system that cannot do without one; else NULL.
    int write_errno; // Of the first write that failed, which then fails the commit; else 0.
} Draft;

// These two give why they failed, or NULL. A path that exists must be a regular file that may be written,
// and it keeps its mode.
const char *draft_open(Draft *draft, const char *path);
const char *draft_commit(Draft *draft);

void draft_write(Draft *draft, const void *bytes, size_t size);

// Does nothing to a draft that has ended, or that could not be opened.
void draft_discard(Draft *draft);
