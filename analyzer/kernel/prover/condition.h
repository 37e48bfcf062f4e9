// analyzer/kernel/prover/condition.h: looks for a condition on sizes and arguments that settles open
// questions.
#pragma once

#include "analyzer/kernel/prover/question.h"

// An `assume` expression under which all of `open` (of Question) that bear on the verdict are ruled out, or
// NULL. It leaves several work-items in play, and does not work by making an access unreachable.
const char *find_condition(Asker *asker, const LaunchShape *shape, const GArray *open);
