// cli/fix/fix.h: gives findings their checked fixes, and applies or shows those.
#pragma once

#include "cli/check/job.h"
#include "cli/output/printer.h"

// All the fixes of one file.
typedef struct {
    const Source *source; // As it was analysed.
    GArray *edits;
    unsigned finding_count;
} FileFix;

bool fixes_are_wanted(const Options *options);

// Sets `fix` in those of the report's findings that have one. Returns FileFixes, in the report's arena.
// `outcomes` has one for each of the context's inputs.
GPtrArray *fixes_find(const JobContext *context, const Outcome *outcomes, Report *report);

// These two are in fix_write.c, and leave in `report` what the user should hear of.

// Replaces each file, unless it has changed since it was analysed.
void fixes_apply(const GPtrArray *fixes, Report *report);
// Prints a unified diff, as `patch -p1` reads it.
void fixes_show(const Printer *printer, const Options *options, const GPtrArray *fixes, Report *report);
