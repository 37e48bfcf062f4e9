// runner/sweep/candidates.h: the values that the sweep lets the launch solver try for a variable.
// A sweep wants launches that differ, so it prefers the allowed value nearest to the one it asked for.
#pragma once

#include "analyzer/kernel/launch_solver.h"

// Upwards from the variable's value, and then downwards.
void candidates_for_integer(const LaunchConflict *conflict, GArray *values);
// Powers of two, and then as for any integer.
void candidates_for_local_size(const LaunchConflict *conflict, GArray *values);
// Between and beside the numbers in the conditions.
void candidates_for_real(const LaunchConflict *conflict, GArray *values);
