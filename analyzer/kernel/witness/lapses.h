// analyzer/kernel/witness/lapses.h: looks for the faults that need no second work-item: overruns, unset
// values, careless copies and faulty reductions. Each has a witness, and no sensible launch that was tried
// removes it.
#pragma once

#include "analyzer/kernel/launch_constraints.h"
#include "analyzer/kernel/unset.h"

// Of Fault: at most one for a variable.
GPtrArray *lapses_search(Arena *arena, const LaunchConstraints *constraints, const UnsetSurvey *survey,
                         bool may_race);
