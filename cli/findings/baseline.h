// cli/findings/baseline.h: a file of the findings that are known, so that only new ones are shown.
#pragma once

#include "analyzer/core/report.h"

typedef struct Baseline Baseline;

const Baseline *baseline_load(Arena *arena, const char *path, GError **error);

// Whether it holds a finding in `file` of a rule that passes `test`.
bool baseline_has_rule(const Baseline *baseline, const char *file, bool (*test)(const char *rule));

// Removes the findings that the baseline holds. A `not-checked` stays, as a note.
void baseline_apply(const Baseline *baseline, Report *report);

// Moves the findings into the file, unless the report has failures and so may lack some. Those of
// `not-checked` stay too, as notes.
void baseline_write(const char *path, Report *report);
