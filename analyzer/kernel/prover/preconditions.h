// analyzer/kernel/prover/preconditions.h: the templates for abduction: conditions on sizes and arguments that
// an author may have had in mind.
#pragma once

#include "analyzer/kernel/prover/query.h"

// Of Precondition, likeliest first: those that bear on `query`.
GArray *preconditions_for(QueryContext *context, const Function *kernel, const Query *query);
