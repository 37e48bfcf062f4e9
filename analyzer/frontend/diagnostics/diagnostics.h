// analyzer/frontend/diagnostics/diagnostics.h: sorts clang's complaints about OpenCL C by the rule that
// reports them.
#pragma once

#include "analyzer/frontend/parse.h"
#include "analyzer/ir/unit.h"

// The warning flags that every parse of OpenCL C is given. Ends with NULL.
const char *const *diagnostics_clang_flags(void);

// Fills `unit->diagnostics`, once the unit is lowered. `unit->opencl_version` differs from `asked_version`
// when the file compiled only as a later version.
void diagnostics_collect(Parse *parse, Unit *unit, unsigned asked_version);
