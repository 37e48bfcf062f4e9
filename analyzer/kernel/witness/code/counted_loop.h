// analyzer/kernel/witness/code/counted_loop.h: recognises loops that surely end, from their text.
#pragma once

#include "analyzer/ir/ir.h"

// Whether every pass steps a counter towards a bound that the loop leaves alone. `is_constant_place` says
// whether nothing writes a place in memory that the bound reads.
bool loop_is_counted(const Stmt *loop, bool (*is_constant_place)(const Expr *place, void *data), void *data);
