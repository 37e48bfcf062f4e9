// runner/unit_run.h: tries launches, with those that follow them, and reports what goes wrong.
// Launches come smallest first, so only the first failure of each cause is reported.
#pragma once

#include "runner/execute.h"

// What has been seen in one unit.
typedef struct {
    RunSession session;
    GPtrArray *suspects;   // Of Finding: the static ones, which a run may confirm.
    GPtrArray *faults;     // Of RunFault: those reported.
    GHashTable *broken;    // Of Ensure.
    GHashTable *undefined; // From an Ensure to why it first had no value.
    GHashTable *saved;     // Of SaveRequest.
    bool does_not_build;
} UnitRun;

// The launches of one kernel.
typedef struct {
    UnitRun *unit_run;
    const Function *kernel;
    bool only_confirms; // It runs only the instrumented kernel, and adds no finding.
    bool reads_buffers; // Even if no `ensure` needs them.
    TrialLimits limits;

    unsigned launches;
    unsigned completed, skipped; // Trials.
    const char *skip_reason;     // Of the first launch that could not be made.
    bool has_saved;
    bool has_ended; // More launches would show nothing new.
} KernelRun;

UnitRun unit_run_new(RunSession session);

// Opens the device and builds the user's source, unless that is done. A failed build is a finding.
bool unit_run_prepare(UnitRun *unit_run, GError **error);

// Whether a static finding of the kernel is still to be confirmed.
bool unit_run_has_suspects(const UnitRun *unit_run, const Function *kernel);

// What one trial is wanted for, beyond its faults.
typedef struct {
    bool is_saved_and_timed; // `--save` and `--profile` are about this one.
    bool shows_output;       // What it prints is wanted.
} TrialExtras;

// Takes the arena, which holds the trial's data, unless it is the session's. Gives whether the user's own
// kernel ran.
bool kernel_run_try(KernelRun *run, Arena *arena, Trial *trial, TrialExtras extras);
void kernel_run_skip(KernelRun *run, const char *reason);

// Tries the kernel's sweep.
void kernel_run_sweep(KernelRun *run);

// Counts the launches, and says what could not be tried.
void kernel_run_close(const KernelRun *run);

// Closes the session. `is_done` says that there has been no error.
bool unit_run_close(UnitRun *unit_run, bool is_done, GError **error);
