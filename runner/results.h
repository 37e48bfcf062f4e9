// runner/results.h: `--save` and `--profile`. Each takes the last trial of those that followed each other.
#pragma once

#include "runner/rig.h"
#include "runner/trial.h"

// Writes the buffers that these trials have, and adds each SaveRequest that it meets to `saved`.
void results_save(const Rig *rig, Arena *arena, const Trial *last, GHashTable *saved);
void results_report_unsaved(const Rig *rig, GHashTable *saved);

// `nanoseconds` is the time of all the trials together.
void results_write_profile(const Rig *rig, Arena *arena, const Trial *last, uint64_t nanoseconds);
