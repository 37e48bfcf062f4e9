// cli/check/job_context.h: settles which files get a job, and with what options.
#pragma once

#include "cli/check/job.h"

// Its inputs are those of `asked` that no config excludes and that are in the shard, and their partners.
JobContext job_context_new(Arena *arena, const Options *options, const GPtrArray *asked, Report *report);

// The same, as the input's config has it. A kernel file's variants take the place of its hosts' builds.
JobContext job_context_for(const JobContext *context, const Input *input);
