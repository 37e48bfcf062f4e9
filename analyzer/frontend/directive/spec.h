// analyzer/frontend/directive/spec.h: makes a kernel's LaunchSpec of its directives and the flags.
#pragma once

#include "analyzer/frontend/directive/launch_chain.h"

// `bindings` are of DirectiveBinding: those of `kernel` whose probes compiled. NULL if two comments give the
// same thing.
const LaunchSpec *spec_of_bindings(Arena *arena, const Function *kernel, const GPtrArray *bindings,
                                   GError **error);
