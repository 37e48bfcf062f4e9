// analyzer/kernel/prover/trace/recurrence.h: closed forms for the values that a loop carries round, as in
// scalar evolution.
#pragma once

#include "analyzer/kernel/prover/trace/tracer.h"

typedef struct {
    const Symbol *symbol; // Its value at the top of a round.
    const Term *first;    // That, in the first round.
    const Term *next;     // That, in the round after; in terms of the symbols.
    const Term *solved;   // That, in terms of the counter; NULL if no form fits.
} LoopCarried;

// Binds each symbol that has a closed form, or of which at least a bound is known.
Rewrite *recurrences_solve(Tracer *tracer, const Term *counter, LoopCarried *carried, unsigned count);
