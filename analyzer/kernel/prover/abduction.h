// analyzer/kernel/prover/abduction.h: finds a precondition on sizes and arguments under which open queries
// are discharged. It takes the strides from the addresses' own layout, and tries the other candidates of
// preconditions.h singly and in pairs. It drops what is not needed, and what objections.h turns down.
#pragma once

#include "analyzer/kernel/prover/query.h"

typedef struct Abduction Abduction;

Abduction *abduction_new(QueryContext *context, const LaunchConstraints *constraints);

// Adds to the preconditions of the context so that `query` is ruled out, if it finds a sensible way. It sets
// the solver's budget.
bool abduction_settle(Abduction *abduction, const Query *query);

// After a failure: a condition that would have done if the host, and not the driver, chose the local size.
// NULL if there is none.
const char *abduction_wish(const Abduction *abduction);

// After a failure: forgets all that was chosen, if that had a group size for which there is another to try.
bool abduction_start_over(Abduction *abduction);

// The preconditions, as an `assume` expression. NULL if they are not sensible together.
const char *abduction_text(Abduction *abduction);
