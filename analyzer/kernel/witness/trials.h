// analyzer/kernel/witness/trials.h: the runs made of one kernel, and the order in which launches are tried:
// first to raise suspicions, then to clear them. Budgets are in steps, so the outcome is always the same.
#pragma once

#include "analyzer/kernel/witness/plan.h"

typedef struct {
    LaunchPlan plan;
    const Run *run;
} Attempt;

typedef struct {
    Arena *arena;
    const LaunchConstraints *constraints;
    Watch watch;
    Program *program;
    GArray *sizes;       // Of GroupSize.
    GPtrArray *attempts; // Of Attempt, in order. No two whole runs have the same launch and data.
    GHashTable *planned; // Of LaunchPlan.
    uint64_t steps;
    uint64_t last_step;  // Of all challenges together. The caller sets it.
    uint64_t step_limit; // Of the stage that is under way.

    uint64_t run_steps; // What a run of that stage may take, however small its groups.

    // As in Run, over all runs.
    Marks steering, loop_tests;
} Trials;

Trials *trials_new(Arena *arena, const LaunchConstraints *constraints, Watch watch);

// Runs the plainest launch, and if the local size is open, a small and a large group too.
void trials_sample(Trials *trials);

// Runs the launches in which faults are most likely to show.
void trials_hunt(Trials *trials);

typedef enum { CHALLENGE_CLEARED, CHALLENGE_UPHELD, CHALLENGE_UNFINISHED } ChallengeOutcome;
// How a run bears on one suspicion. Both functions are given `data`.
typedef struct {
    bool (*clears)(const Run *run, const void *data);
    bool (*upholds)(const Run *run,
                    const void *data); // Then the rest of the run cannot clear it. May be NULL.
    const void *data;
} Judge;

// The first attempt so far that clears the suspicion, or NULL.
const Attempt *trials_find_clearing(const Trials *trials, const Judge *judge);

// Runs launches near that of `attempt` until one clears the suspicion. `addresses` are the arguments that the
// suspect accesses depend on.
ChallengeOutcome trials_challenge(Trials *trials, const Attempt *attempt, Marks addresses,
                                  const Judge *judge);

// Runs the plainest launch alone.
void trials_begin(Trials *trials);
// Runs the launches like `plan` in which the author's own tests go the other way: on other data, and with
// work that ends within a group.
void trials_vary(Trials *trials, const Attempt *attempt);
// Runs `attempt` at every local size that may fit, until one clears the suspicion.
ChallengeOutcome trials_resize(Trials *trials, const Attempt *attempt, const Judge *judge);

static inline const Attempt *trials_attempt(const Trials *trials, unsigned index) {
    return trials->attempts->pdata[index];
}
