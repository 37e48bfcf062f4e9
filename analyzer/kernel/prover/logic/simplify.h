// analyzer/kernel/prover/logic/simplify.h: conclusions that need no cases, and spare the search many.
#pragma once

#include "analyzer/kernel/prover/logic/search.h"

// Splits equations into their digits: `y * W + x == 0`, where x is smaller than W, gives y == 0 and x == 0.
void separate_digits(const SearchContext *effort);

// `cond`, which is the problem's, with each choice, minimum and signed division that its atoms settle
// replaced.
const Cond *settle_symbols(const SearchContext *effort, const Cond *cond);
