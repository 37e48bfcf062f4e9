// cli/findings/baseline.h: a file of the findings that are known, so that only new ones are shown.
#pragma once

#include "analyzer/core/report.h"

typedef struct Baseline Baseline;

const Baseline *baseline_load(Arena *arena, const char *path, GError **error);

// Removes the findings that the baseline holds.
void baseline_apply(const Baseline *baseline, Report *report);

// Moves all the findings into the file, unless the report has failures and so may lack some.
void baseline_write(const char *path, Report *report);
