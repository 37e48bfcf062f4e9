// cli/job.h: all that is done to one file. It runs in a worker, and only its outcome comes back.
#pragma once

#include "cli/inputs.h"
#include "cli/options.h"

typedef struct {
    Report *report;
    GPtrArray *headers; // Paths of the user's files that it includes. The report's arena holds them.
    const char *dump;   // For `--dump-ir`; otherwise empty.
    bool has_opencl;    // False if it was passed over, or could not be read.
    bool has_errors;    // It does not compile as it stands.
} Outcome;

// What the jobs of one worker share.
typedef struct {
    Arena *arena;
    const Options *options;
    const GPtrArray *inputs;
    GHashTable
        *kernel_files; // From a project's root to its kernel files, listed when a host first needs them.
} JobContext;

// The caller frees `report`.
Outcome outcome_new(void);
GVariant *outcome_pack(const Outcome *outcome);
void outcome_unpack(Outcome *outcome, GVariant *packed);

void job_do(JobContext *context, const Input *input, Outcome *outcome);
