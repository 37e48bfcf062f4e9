// cli/fix/fix.h: gives findings their checked fixes.
#pragma once

#include "cli/check/job.h"

// All the fixes of one file.
typedef struct {
    const Source *source; // As it was analysed.
    GArray *edits;
    unsigned finding_count;
    bool is_named; // As in Input.
} FileFix;

bool fixes_are_wanted(const Options *options);

// Sets `fix` in those of the report's findings that have one. Returns FileFixes, in the report's arena.
// `outcomes` has one for each of the context's inputs.
GPtrArray *fixes_find(const JobContext *context, const Outcome *outcomes, Report *report);
