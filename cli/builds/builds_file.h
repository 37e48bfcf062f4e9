// cli/builds/builds_file.h: the file of recorded builds, which `exec --save-builds` writes and a check reads.
// It holds sources, build options and launches, and nothing that could run code. docs/builds.md has its form.
#pragma once

#include "cli/builds/recorded_launch.h"

#define BUILDS_FILE_NAME ".clcheck-builds.json"
// Stands for the top of the project in a text or an option, which has no other way to name it.
#define BUILDS_FILE_TOP "${PROJECT}"

// One of the two is NULL.
typedef struct {
    const char *file; // From the top of the project.
    const char *text;
} RecordedPiece;

typedef struct {
    const char *name;
    const RecordedLaunch *launches;
    unsigned launch_count;
    bool has_others; // It was also launched in ways that are not listed.
} RecordedKernel;

typedef struct {
    Loc loc; // Its place in the file.
    const RecordedPiece *pieces;
    unsigned piece_count;
    const char *const *flags; // Ends with NULL. Paths start at the top of the project.
    const RecordedKernel *kernels;
    unsigned kernel_count;
} RecordedBuild;

// Of RecordedBuild.
const GArray *builds_file_load(Arena *arena, const char *path, GError **error);

// Whether builds_file_add can be expected to work.
bool builds_file_check_writable(const char *path, GError **error);
// Adds the JSON of some builds to what the file holds, in one step, and waits for any other run that does so.
// What it has no room for is counted in `left_out`.
bool builds_file_add(const char *path, const json_t *builds, unsigned *left_out, GError **error);
// Why a file could not hold `build`, or NULL.
const char *builds_file_refusal(Arena *arena, json_t *build);
