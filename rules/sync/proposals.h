// rules/sync/proposals.h: proposes the edits that may put a race in order.
#pragma once

#include "rules/faults.h"

// A barrier at each place between the two accesses, those in the outermost block first.
void sync_propose_barriers(RuleContext *ctx, Finding *finding, const Race *race);
// The missing flag for the race's separator, or a barrier in place of a fence.
void sync_propose_separator(RuleContext *ctx, Finding *finding, const Race *race);
