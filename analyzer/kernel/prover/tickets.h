// analyzer/kernel/prover/tickets.h: numbers that two work-items draw from one atomic counter do not overlap,
// as long as the counter moves one way and is not set back in between.
#pragma once

#include "analyzer/kernel/prover/query.h"

// What that says of the tickets in the two events' offsets, the second seen through `mirror`.
const Cond *tickets_differ(QueryContext *context, const Event *first, const Event *second, Rewrite *mirror);
