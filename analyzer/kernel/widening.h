// analyzer/kernel/widening.h: takes the provisional defaults out of a proof. Those that it cannot do without
// become its condition, so `safe` never rests on a value that a host passed and we could not follow.
#pragma once

#include "analyzer/kernel/facts.h"

// Revises a verdict of `safe` or `conditional`, with its reason and assumptions. It leaves any other alone.
void widen_verdict(Arena *arena, KernelFacts *facts);
