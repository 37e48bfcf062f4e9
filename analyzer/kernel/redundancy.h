// analyzer/kernel/redundancy.h: the barriers that a kernel is proved not to need.
#pragma once

#include "analyzer/kernel/facts.h"

// Of Expr: barriers in the kernel's own body, all of which can be deleted together. It costs a proof for
// each.
GPtrArray *redundant_barriers(Arena *arena, const KernelFacts *facts);
