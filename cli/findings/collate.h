// cli/findings/collate.h: makes one report out of the files' own, with each cause once, in a fixed order.
#pragma once

#include "analyzer/core/report.h"

// Moves what `parts` (of Report) found into `report`, which then owns them. Between repeats, the first wins.
void collate(Report *report, const GPtrArray *parts);
// Puts a report that has since been added to back in that order.
void collate_order(Report *report);
