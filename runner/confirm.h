// runner/confirm.h: tries to make a device show the findings of the static rules.
// A finding's witness gives the launch and the data. One with no witness, or whose witness shows nothing,
// gets the kernel's sweep. No finding is added or removed.
#pragma once

#include "runner/unit_run.h"

// Opens the device only if some finding is of a kind that a run can show.
bool confirm_findings(UnitRun *unit_run, GError **error);
