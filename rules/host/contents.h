// rules/host/contents.h: whether the host and a kernel agree on what a buffer holds.
#pragma once

#include "rules/host/finding.h"
#include "rules/host/layout.h"

// Reports each buffer that a launch reads, or the host reads back, as a type that differs in this way from
// the one that the other side stored.
void contents_check(RuleContext *ctx, const HostModel *model, const ApiEvent *event, LayoutVerdict verdict);

// Relates the declarations of two structs that differ, and helps.
void contents_relate_structs(RuleContext *ctx, Finding *finding, const LayoutMatch *match);
