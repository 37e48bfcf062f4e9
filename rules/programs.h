// rules/programs.h: runs the kernel rules over a program as a host builds and launches it.
// A fault that the kernel has whatever its launch is reported just as it would be with no host. Any other
// finding shows the launch too.
#pragma once

#include "analyzer/host/launches.h"
#include "rules/registry.h"

typedef struct {
    const Unit *unit;
    const char *const *unknowns;    // As in Build. May be NULL.
    const char *const *users_flags; // They stand in for what is not known. May be NULL.
    const Launches *launches;       // May be NULL.
    const GPtrArray *kernels;       // Of Function: those of the unit to check.
    bool skips_text;                // The rules that look at a whole unit are run elsewhere.
} ProgramCheck;

// Each kernel gets the worst verdict of its launches, so give each build of one source its own `report`.
// Returns the unit with only the kernels that it could check.
const Unit *rules_check_program(Arena *arena, const ProgramCheck *check, const RuleFilter *filter,
                                Report *report);
