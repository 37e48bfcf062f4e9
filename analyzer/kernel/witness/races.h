// analyzer/kernel/witness/races.h: looks for races and barrier divergence by running a kernel on small
// launches. Every fault has a witness, and stayed under the most favourable sensible launch that was tried.
#pragma once

#include "analyzer/kernel/fault.h"
#include "analyzer/kernel/launch_constraints.h"

typedef struct {
    GPtrArray *faults; // Of Fault, one for each cause.
    bool is_proof;     // The facts allow one launch only, and all of it ran with nothing left to choose.
    bool is_cut_short; // No run came to its end.
} RaceSearchResult;

RaceSearchResult search_races(Arena *arena, const LaunchConstraints *constraints);
