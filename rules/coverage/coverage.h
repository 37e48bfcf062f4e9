// rules/coverage/coverage.h: how a job records what it passed over.
// One job may check what another could not, so a kernel or a host's call only carries its Gap. The findings
// are made of the gaps that are left when all the jobs are done.
#pragma once

#include "analyzer/host/event_log.h"
#include "rules/rule.h"

// For what is neither a kernel nor a call. The message says what is not checked, and why.
Finding *not_checked_report(Report *report, Loc loc, const char *help, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// Adds an `unproved` finding, unless the kernel is `safe` or `faulty`.
void unproved_report(Report *report, const KernelResult *kernel);

// These are the reasons for which a unit of OpenCL C has kernels that are not checked.
Gap *gap_of_errors(Report *report, const Unit *unit);
// `unknowns` are as in Build.
Gap *gap_of_unknowns(Report *report, const char *const *unknowns);

// Lists the kernels that are written in the unit's source but were not compiled, each with its gap.
// `unknowns` may be NULL.
void coverage_add_absent_kernels(Report *report, const Unit *unit, const char *const *unknowns);
// The same for the kernels in a host's strings. Each counts unless some job has compiled it.
void coverage_add_quoted_kernels(Report *report, const Unit *host);

typedef struct HostCoverage HostCoverage;

// Notes which calls `model` is given from now on, and whether their kernels are known.
HostCoverage *host_coverage_watch(Arena *arena, HostModel *model);
// Gives `unreached` a HostLine for each call that is written in `host` and is not among its events. That is
// all that coverage needs of the unit, and it does not depend on the kernels.
void host_coverage_survey(const EventLog *events, const Unit *host, Report *unreached);
// Lists the calls that `model` was given, and those others. It takes `unreached` over.
void host_coverage_report(HostCoverage *coverage, Report *unreached, Report *report);
