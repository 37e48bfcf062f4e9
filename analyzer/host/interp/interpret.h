// analyzer/host/interp/interpret.h: an abstract interpreter that foresees a host program's OpenCL calls.
// Its domain is constant propagation over a block-and-offset memory, with calls inlined and loops unrolled
// until they are widened. It follows the path on which the API's calls succeed. Where a condition is not
// known it follows both sides and joins them. It reads the files that the host would, and runs nothing.
#pragma once

#include "analyzer/host/event.h"
#include "analyzer/host/options.h"
#include "analyzer/ir/unit.h"

// Starts at `main`, and then at each function that leads to the API and has not been reached.
// Its budget counts steps and bytes, not time. If calls of the API are missed for want of it, the last event
// is an API_OUT_OF_BUDGET. One that comes earlier has the site at which a path was ended. What the events
// refer to for longer than a call is put in `arena`.
void host_interpret(Arena *arena, const Unit *unit, const HostOptions *options, ApiSink sink);
