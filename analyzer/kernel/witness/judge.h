// analyzer/kernel/witness/judge.h: whether one run refutes the candidate that another raised.
// A fault is no finding if some sensible launch is free of it. A launch in which the accesses do not happen,
// arrays are overrun, or memory is read that nothing wrote, is not sensible.
#pragma once

#include "analyzer/kernel/launch_constraints.h"
#include "analyzer/kernel/witness/machine/run.h"

// A conflict, and the run that showed it.
typedef struct {
    const Run *run;
    const RaceCandidate *conflict;
    Harm harm;        // What a run must show at least, to uphold it.
    bool is_any_kind; // A conflict of the same two sites upholds it even if it is another kind of fault.
} Suspicion;

bool run_upholds_conflict(const Run *run, const Suspicion *suspicion);
bool run_clears_conflict(const LaunchConstraints *constraints, const Run *run, const Suspicion *suspicion);

// Whether the sizes alone can decide a split. A test of an id against an argument, data or the end
// of the work can go either way.
bool split_depends_on_sizes(const DivergenceCandidate *split);
bool run_clears_split(const Run *run, const DivergenceCandidate *split);

// Whether `run` shows that no launch of `constraints` races or diverges.
bool run_is_proof(const LaunchConstraints *constraints, const Run *run);
