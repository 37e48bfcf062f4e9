// cli/findings/coverage.h: turns the gaps of the whole report into findings, and counts what was checked.
// The steps come in this order. `ignore` directives are applied between the first two, so that one silences
// a single kernel or call, and not all that share its cause.
#pragma once

#include "cli/config/settings.h"
#include "cli/findings/baseline.h"

// Adds a finding for each kernel and each line of a host that has a gap, and those of `unproved`.
void coverage_add_findings(Report *report, Settings *settings);

// Leaves one `not-checked` for each cause in a file, and gives each its severity. `baseline` may be NULL.
void coverage_settle_findings(Report *report, Settings *settings, const Baseline *baseline);

// Fills in the report's counts of kernels and of the calls that are written in hosts.
void coverage_count(Report *report);
