// analyzer/kernel/witness/explorer.h: the runs made of one kernel, and the order in which launches are tried
// to raise candidates. Budgets are in steps, so the outcome is always the same.
#pragma once

#include "analyzer/kernel/witness/plan.h"

typedef struct {
    LaunchPlan plan;
    const Run *run;
} PlannedRun;

typedef struct {
    Arena *arena;
    const LaunchConstraints *constraints;
    RunChecks checks;
    Bytecode *bytecode;
    const ArgumentTaints *taints;
    const LaunchModel *model; // The caller may set it, before any run.
    GArray *sizes;            // Of GroupSize.
    GPtrArray *runs;          // Of PlannedRun, in order. No two whole runs have the same launch and data.
    GHashTable *tried_plans;  // Of LaunchPlan.
    unsigned explored;        // How many of the runs explorer_explore made.
    uint64_t steps;
    uint64_t last_step;  // Of all refutations together. The caller sets it.
    uint64_t step_limit; // Of the stage that is under way.

    uint64_t run_steps;   // What a run of that stage may take, however small its groups.
    bool reruns_are_long; // The run of the candidate that is being refuted ran out of steps.

    uint64_t costly_group; // The least size at which whole groups ran out of steps, or 0.

    // As in Run, over all runs.
    Taint steering, loop_tests, addresses;
    ArgumentRoles roles;
} Explorer;

Explorer *explorer_new(Arena *arena, const LaunchConstraints *constraints, RunChecks checks);
// For the same launches as `whole`, on the part of the kernel that `criterion` asks for. NULL if there is no
// slice.
Explorer *explorer_new_sliced(const Explorer *whole, SliceCriterion criterion);

// Runs the plainest launch, and if the local size is open, a small and a large group too.
void explorer_sample(Explorer *explorer);

// Whether `run` shows that no launch of `constraints` races or diverges.
bool run_is_proof(const LaunchConstraints *constraints, const Run *run);

// Runs the launches in which faults are most likely to show.
void explorer_explore(Explorer *explorer);

// Runs the launch of `run` again, for `race`. If its two work-items can run alone, they do so, and far
// further.
const Run *explorer_replay(Explorer *explorer, const Run *run, const Race *race);

// The arguments that only choose between ways through the kernel.
Taint explorer_options(const Explorer *explorer);

// Runs the plainest launch alone.
void explorer_begin(Explorer *explorer);
// Runs the launches like `plan` in which the author's own tests go the other way: on other data, and with
// work that ends within a group.
void explorer_vary(Explorer *explorer, const PlannedRun *planned);

// ---- For the search for a refutation

// Sets the budgets for launches near that of `run`.
void explorer_budget_reruns(Explorer *explorer, const Run *run);
bool explorer_is_spent(const Explorer *explorer);
// The run of `plan`, or NULL if it is impossible, would show nothing new, or is past the budget.
const Run *explorer_run_until(Explorer *explorer, LaunchPlan plan, Goal goal);
LaunchPlan plan_with_size(LaunchPlan plan, const Explorer *explorer, unsigned index);
// A loop that runs to a far bound would use up the run's steps.
LaunchPlan plan_with_bounded_preset(LaunchPlan plan, const Explorer *explorer, Taint arguments,
                                    ArgumentPreset preset);
// Each argument that steers gets a preset of its own, with the early presets the more likely.
LaunchPlan plan_with_mixed_presets(LaunchPlan plan, const Explorer *explorer, unsigned seed);

static inline const PlannedRun *explorer_run_at(const Explorer *explorer, unsigned index) {
    return explorer->runs->pdata[index];
}
