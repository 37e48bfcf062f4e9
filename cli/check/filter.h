// cli/check/filter.h: takes out of the whole report what the user has asked not to see.
#pragma once

#include "cli/check/job.h"

// Drops what lies in excluded files or other shards, and what directives silence, and adds `unused-ignore`.
// `ignores` holds the jobs' notes.
void filter_report(const JobContext *context, Report *ignores, Report *report);
