// analyzer/kernel/prover/condition.h: looks for a condition on sizes and arguments that settles open
// questions.
#pragma once

#include "analyzer/kernel/prover/question.h"

// Adds to what `asker` supposes so that `question` is ruled out, if it finds a way. That leaves several
// work-items in play, and does not work by making the accesses unreachable.
bool suppose_enough_for(Asker *asker, const LaunchConstraints *constraints, const Question *question);

// What is supposed, as an `assume` expression. NULL if that makes one of `settled` (of Question) unreachable.
const char *state_condition(Asker *asker, const LaunchConstraints *constraints, const GArray *settled);
