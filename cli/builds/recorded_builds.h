// cli/builds/recorded_builds.h: which recorded builds the kernel files of a check have.
#pragma once

#include "cli/builds/builds_file.h"
#include "cli/options/options.h"

// A recorded build, as this run sees it.
typedef struct {
    const RecordedBuild *build;
    const char *top;          // Absolute.
    const char *const *paths; // For each piece, its file as shown to the user; or NULL.
    const char *owner;        // The last of those that is an input. Its job checks all of the build.
} ReplayedBuild;

typedef struct RecordedBuilds RecordedBuilds;

// Reads the file that the options name, or else the one above each input. `inputs` is of Input.
RecordedBuilds *recorded_builds_find(Arena *arena, const Options *options, const GPtrArray *inputs,
                                     Report *report);
// Of ReplayedBuild: those that the input at `path` is a piece of. NULL if there are none.
const GPtrArray *recorded_builds_of(const RecordedBuilds *recorded, const char *path);

// The folder at which the paths in the file at `path` start, or NULL if its place does not show that.
char *recorded_builds_top(const char *path);
