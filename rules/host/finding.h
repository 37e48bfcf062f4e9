// rules/host/finding.h: how a host rule reports. It may be shown one fault a million times.
#pragma once

#include "analyzer/host/model.h"
#include "rules/rule.h"

// Adds a finding at `site`, which is on the event's call stack, and relates the calls and macros that lead
// to it and on to the API. Gives NULL if this rule has already reported that place for that `subject`, which
// tells apart the faults of one line, such as a kernel's parameters.
Finding *host_report(RuleContext *ctx, const ApiEvent *event, const CallSite *site, uint64_t subject,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);
