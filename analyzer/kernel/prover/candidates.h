// analyzer/kernel/prover/candidates.h: the conditions on sizes and arguments that an author may have had in
// mind.
#pragma once

#include "analyzer/kernel/prover/question.h"

typedef struct {
    const char *text; // As it would follow `assume`.
    const Cond *cond;
    const Symbol *subject; // What it constrains.
    const Term *value;     // What can take the subject's place, or NULL.
    bool is_mild;          // It asks only for enough room, so any number of these can hold together.
} Candidate;

// Of Candidate, weakest first: those that bear on `question`.
GArray *candidates_for(Asker *asker, const Function *kernel, const Question *question);
