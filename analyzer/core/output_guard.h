// analyzer/core/output_guard.h: keeps an output from replacing a file that the same run reads.
// Files are told by their inodes, so no link or other spelling hides one. What a forked worker reads counts
// too.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// Names a file that will be written. Call it before anything is read or forked.
void output_guard_add(const char *path);
// Tells of a file that is read.
void output_guard_note_input(const struct stat *status);
// Why `path` must not be written, or NULL.
const char *output_guard_refusal(const char *path);
