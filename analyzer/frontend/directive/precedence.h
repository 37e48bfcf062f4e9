// analyzer/frontend/directive/precedence.h: makes a config's facts yield to the directives and flags that
// contradict them. It sees a contradiction where one side fixes the values that make the other false. Any
// other is left for the prover, which then gives `unknown`.
#pragma once

#include "analyzer/frontend/directive/launch_chain.h"

// Removes such facts from `bindings`, which are of DirectiveBinding: those of one kernel, all compiled.
void precedence_drop_overruled(GPtrArray *bindings);
