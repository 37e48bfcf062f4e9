// analyzer/kernel/witness/races.h: looks for races and barrier divergence by running a kernel on small
// launches. Every fault has a witness, and stayed under the most favourable sensible launch that was tried.
// Where a run of the whole kernel does not end within its budget, the search is made again on a slice.
#pragma once

#include "analyzer/kernel/fault.h"
#include "analyzer/kernel/prove.h"

typedef struct {
    GPtrArray *faults; // Of Fault, one for each cause.
    bool is_proof;     // The facts allow one launch only, and all of it ran with nothing left to choose.
    bool is_cut_short; // No run came to its end.
    Fault *odd_list;   // With no other race, one of FAULT_ODD_LIST that has no `condition` yet; or NULL.
} RaceSearchResult;

// `prover` says where to look as well. It may be NULL.
RaceSearchResult search_races(Arena *arena, const LaunchConstraints *constraints, Prover *prover);
