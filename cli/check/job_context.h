// cli/check/job_context.h: settles which files get a job, and with what options.
#pragma once

#include "cli/check/job.h"

// Its inputs are the files asked for that no config excludes and that are in the shard, and their dependents.
JobContext job_context_new(Arena *arena, const Options *options, Report *report);

// Files the builds that a host has made under the paths of their kernel files.
void job_context_add_builds(const JobContext *context, const GArray *builds);

// The context for one input, as its config has it. A kernel file's variants take the place of its hosts'
// builds.
JobContext job_context_for(const JobContext *context, const Input *input);
