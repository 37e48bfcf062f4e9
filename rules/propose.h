// rules/propose.h: how a rule offers edits that may mend its finding. Offer the likeliest first.
// A proposal may be wrong: none reaches the user before the changed text has been analysed.
#pragma once

#include "rules/rule.h"

// False in a plain check, and for a NULL finding. The rest may be called only if this is true.
bool rule_may_propose(const RuleContext *ctx, const Finding *finding);

// Writes `text` in place of `loc`, which may be empty.
void rule_propose(RuleContext *ctx, Finding *finding, Loc loc, const char *text);
// Writes one text before `loc`, and one after it.
void rule_propose_around(RuleContext *ctx, Finding *finding, Loc loc, const char *before, const char *after);

// Whether the text of `source` at `offset` starts with a match of `pattern`. If so, `groups` gets the places
// of the whole match and of its first `count - 1` groups.
bool text_matches(const Source *source, uint32_t offset, const char *pattern, Loc *groups, int count);
const char *text_at(Arena *arena, Loc loc);
