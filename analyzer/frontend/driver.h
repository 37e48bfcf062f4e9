// analyzer/frontend/driver.h: what a driver refuses, and clang alone does not, in a build whose options are
// known.
#pragma once

#include "analyzer/ir/unit.h"

// Adds an error for each function that a kernel calls and nothing defines.
void driver_link(Arena *arena, Unit *unit);
// Tells the first error that the program would compile with `-cl-std` set to `version`.
void driver_suggest_version(Arena *arena, Unit *unit, unsigned version);
