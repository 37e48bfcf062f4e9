// runner/sweep/solve.h: moves a setting to a nearby one in which a launch's conditions hold.
// It is a search among likely values, so a setting may exist that it does not find.
#pragma once

#include "runner/sweep/space.h"

// Moves one knob until the conditions hold that depend on it, and otherwise only on the knobs in `settled`.
// It takes the nearest value upwards, or failing that, downwards.
bool solve_knob(Space *space, Scalar *setting, unsigned knob, KnobSet settled);

// Moves any of the knobs until every condition holds.
bool solve_setting(Space *space, Scalar *setting);

// The first condition that does not hold, or NULL.
const Condition *broken_condition(Space *space, const Scalar *setting);
