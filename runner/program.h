// runner/program.h: builds a unit's own source on a device, with its headers and build flags.
// The headers travel in the plan. No user's text goes into the build options, which drivers split at spaces.
#pragma once

#include "runner/device.h"

// `flags` is as in RunOptions. Gives the record of the step that failed, or else that of the build.
const Message *program_build(Device *device, Arena *arena, unsigned slot, const Unit *unit,
                             const char *const *flags);
