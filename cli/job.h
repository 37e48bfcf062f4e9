// cli/job.h: all that is done to one file. It runs in a worker, and only its outcome comes back.
#pragma once

#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/outcome.h"

// What the jobs of one worker share.
typedef struct {
    Arena *arena;
    const Options *options;
    const GPtrArray *inputs;
    GHashTable *kernel_files; // From a project's root to its kernel files; filled as hosts need them.
    GArray *builds;           // Of FileBuild: those of all the hosts, once they are done.
} JobContext;

void job_do(JobContext *context, const Input *input, Outcome *outcome);
