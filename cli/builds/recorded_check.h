// cli/builds/recorded_check.h: checks a kernel file, as it is, as a program once built and launched it.
#pragma once

#include "cli/check/job.h"

// Adds a report to `reports` for each recorded build that is this job's to check.
bool recorded_check(const Job *job, const Source *source, GPtrArray *reports, GError **error);

// Whether a build that a host gives only in part is of a file that was recorded, which tells more.
bool recorded_replaces(const JobContext *context, const Build *build);
