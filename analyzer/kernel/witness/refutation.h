// analyzer/kernel/witness/refutation.h: the search for a sensible launch that is free of a candidate.
#pragma once

#include "analyzer/kernel/witness/explorer.h"

typedef enum { CANDIDATE_REFUTED, CANDIDATE_STANDS, CANDIDATE_UNDECIDED } RefutationOutcome;
// How a run bears on one candidate. Both functions are given `data`.
typedef struct {
    bool (*refutes)(const Run *run, const void *data);
    bool (*reproduces)(const Run *run,
                       const void *data); // Then the rest of the run cannot refute it. May be NULL.
    const void *data;
    Taint options;         // The arguments that had best keep their values.
    const Site *milestone; // As in Goal.
} Refuter;

// The first run so far that refutes the candidate, or NULL.
const PlannedRun *explorer_find_refutation(const Explorer *explorer, const Refuter *refuter);

// Runs launches near that of `planned` until one refutes the candidate. `addresses` are the arguments that
// the candidate's accesses depend on.
RefutationOutcome explorer_refute(Explorer *explorer, const PlannedRun *planned, Taint addresses,
                                  const Refuter *refuter);

// Runs `planned` again with strides that lay out a tensor, for the arguments in `addresses` that are no
// extents. NULL if that shows nothing new.
const Run *explorer_lay_out(Explorer *explorer, const PlannedRun *planned, Taint addresses);

// Runs `planned` at every local size that may fit, until one refutes the candidate.
RefutationOutcome explorer_resize(Explorer *explorer, const PlannedRun *planned, const Refuter *refuter);
