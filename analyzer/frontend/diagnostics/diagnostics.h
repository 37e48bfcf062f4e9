// analyzer/frontend/diagnostics/diagnostics.h: sorts clang's errors and warnings about OpenCL C by the rule
// that reports them.
#pragma once

#include "analyzer/frontend/parse/parse.h"
#include "analyzer/ir/unit.h"

// The flags that choose clang's errors in OpenCL C, and those that then add its warnings. Each ends with
// NULL.
const char *const *diagnostics_error_flags(void);
const char *const *diagnostics_warning_flags(void);

// Fills `unit->diagnostics`, once the unit is lowered. `unit->opencl_version` differs from `asked_version`
// when the file compiled only as a later version.
void diagnostics_collect(Parse *parse, Unit *unit, unsigned asked_version);
