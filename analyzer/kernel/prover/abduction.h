// analyzer/kernel/prover/abduction.h: abduction by templates: finds a precondition on sizes and arguments
// under which open queries are discharged. It tries those of preconditions.h singly and in pairs, and then
// drops what is not needed.
#pragma once

#include "analyzer/kernel/prover/query.h"

// Adds to the preconditions of `context` so that `query` is ruled out, if it finds a way. That leaves several
// work-items in play, and does not work by making the accesses unreachable.
bool abduce_preconditions(QueryContext *context, const LaunchConstraints *constraints, const Query *query);

// The preconditions, as an `assume` expression. NULL if that makes one of `settled` (of Query) unreachable.
const char *preconditions_text(QueryContext *context, const LaunchConstraints *constraints,
                               const GArray *settled);
