// cli/check/filter.h: takes out of the whole report what the user has asked not to see.
#pragma once

#include "cli/check/job.h"

// Drops what lies in excluded files or other shards, and what directives silence. Adds the findings that only
// the whole report shows: `unused-ignore`, and those of coverage_add_findings. `ignores` holds the jobs'
// notes.
void filter_report(const JobContext *context, Report *ignores, Report *report);
