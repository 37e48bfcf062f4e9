// runner/judge.h: tries launches, with those that follow them, and reports what goes wrong.
// Launches come smallest first, so only the first failure of each cause is reported.
#pragma once

#include "runner/execute.h"

// What has been seen in one unit.
typedef struct {
    Rig rig;
    GPtrArray *suspects;   // Of Finding: the static ones, which a run may confirm.
    GPtrArray *faults;     // Of RunFault: those reported.
    GHashTable *broken;    // Of Ensure.
    GHashTable *undefined; // From an Ensure to why it first had no value.
    GHashTable *saved;     // Of SaveRequest.
    bool does_not_build;
} Judge;

// The launches of one kernel.
typedef struct {
    Judge *judge;
    const Function *kernel;
    bool only_confirms; // It runs only the instrumented kernel, and adds no finding.
    bool reads_buffers; // Even if no `ensure` needs them.
    TrialLimits limits;

    unsigned launches;
    unsigned completed, skipped; // Trials.
    const char *skip_reason;     // Of the first launch that could not be made.
    bool has_saved;
    bool has_ended; // More launches would show nothing new.
} Hearing;

Judge judge_new(Rig rig);

// Opens the device and builds the user's source, unless that is done. A failed build is a finding.
bool judge_prepare(Judge *judge, GError **error);

// Whether a static finding of the kernel is still to be confirmed.
bool judge_has_suspects(const Judge *judge, const Function *kernel);

// What one trial is wanted for, beyond its faults.
typedef struct {
    bool is_featured; // `--save` and `--profile` are about this one.
    bool is_alone;    // What it prints is wanted.
} Billing;

// Takes the arena, which holds the trial's data, unless it is the rig's. Gives whether the user's own kernel
// ran.
bool hearing_try(Hearing *hearing, Arena *arena, Trial *trial, Billing billing);
void hearing_skip(Hearing *hearing, const char *reason);

// Tries the kernel's sweep.
void hearing_sweep(Hearing *hearing);

// Counts the launches, and says what could not be tried.
void hearing_close(const Hearing *hearing);

// Closes the rig. `is_done` says that there has been no error.
bool judge_close(Judge *judge, bool is_done, GError **error);
