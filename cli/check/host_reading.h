// cli/check/host_reading.h: all that a host's job needs from parsing and interpreting the host.
// It comes from the cache if no file that was looked at, and no answer of the project, has changed since.
#pragma once

#include "analyzer/host/event_log.h"
#include "analyzer/host/options.h"
#include "cli/check/job.h"

typedef struct {
    const EventLog *events; // NULL if only the IR is to be dumped.
    Report *unreached;      // For host_coverage_report, if there are events.
    HostOptions options;    // For the model.
} HostReading;

// Also tells the job's outcome and ignores what job_load does, and which kernels are in the host's strings.
bool host_read(const Job *job, const Source *source, HostReading *reading, GError **error);
