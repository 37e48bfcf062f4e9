// cli/builds/inferred_check.h: checks a kernel file under builds that were inferred, and keeps only what does
// not hang on the inference. A finding must hold in each build that compiles its lines, and for other values
// of any number that was guessed.
#pragma once

#include "cli/builds/inference.h"
#include "cli/check/job.h"

typedef struct {
    const Source *source;
    const GArray *builds; // Of InferredBuild.
    const Unit *unit;     // The file as the first of them compiles it, if that is at hand.
} InferredCheck;

// Adds a report for each build to `reports`.
bool inferred_check(const Job *job, const InferredCheck *check, GPtrArray *reports, GError **error);
