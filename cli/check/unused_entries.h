// cli/check/unused_entries.h: notices for what a config says under `kernels` of no kernel at all.
#pragma once

#include "cli/check/job.h"

// Only a run that has checked a config's whole project can tell. `outcomes` has one for each input.
void unused_entries_report(const JobContext *context, const Outcome *outcomes, Report *report);
