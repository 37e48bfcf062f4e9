// analyzer/kernel/prover/candidates.h: the conditions on sizes and arguments that an author may have had in
// mind.
#pragma once

#include "analyzer/kernel/prover/question.h"

// Of Candidate, likeliest first: those that bear on `question`.
GArray *candidates_for(Asker *asker, const Function *kernel, const Question *question);
