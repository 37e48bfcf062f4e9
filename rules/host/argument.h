// rules/host/argument.h: what the rules about a kernel's arguments share.
#pragma once

#include "rules/host/finding.h"

typedef enum { PASSED_UNKNOWN, PASSED_VALUE, PASSED_MEM, PASSED_SAMPLER, PASSED_LOCAL } Passed;

// One call that sets an argument, beside the parameter that receives it.
typedef struct {
    const ApiEvent *event;
    const Function *kernel;
    const Variable *param;
    unsigned index;
} Argument;

typedef bool (*ArgumentTest)(const Argument *argument);

// Whether `event` sets an argument that `is_wrong` for every kernel that the handle may stand for.
// If so, `argument` is that of the first of them.
bool argument_is_always(const HostModel *model, const ApiEvent *event, ArgumentTest is_wrong,
                        Argument *argument);

// What the parameter takes, and what the host seems to give.
Passed argument_wanted(const Argument *argument);
Passed argument_given(const Argument *argument);

// Reports where the user paired this index with this value, which helpers may only have passed on, and
// relates the parameter. NULL as for host_report.
Finding *argument_report(RuleContext *ctx, const Argument *argument, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
