// analyzer/kernel/prover/clashes.h: goes through all the ways in which a trace could go wrong.
#pragma once

#include "analyzer/kernel/prover/question.h"

typedef struct {
    GArray *open;     // Of Question: those that the solver could not rule out.
    bool is_complete; // False if there were too many, or the budget ran out, so that some were never asked.
} Clashes;

// Races, divergence and copies.
Clashes find_clashes(Asker *asker);
// Appends to `open` the accesses that may pass the end of an object of known size, one for each site.
void find_overruns(Asker *asker, GArray *open);
