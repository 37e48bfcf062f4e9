// analyzer/kernel/witness/machine/stated_data.h: the contents of a buffer that a directive speaks of.
#pragma once

#include "analyzer/kernel/witness/machine/data.h"

typedef enum {
    ELEMENT_IS_FREE,   // Nothing is said of it, so the run chooses.
    ELEMENT_CONFORMS,  // It is allowed, but repeats, which real data may never do.
    ELEMENT_IS_STATED, // It is as good as real data.
} ElementOrigin;

// Gives the number of `type` at `offset` in `buffer`, a parameter of `kernel`, unless that is free.
// `distinct` and `sorted` hold in every run. An `arg` line's integers are those of the run with DATA_ONES,
// and `iota` those of all runs, since it also shows that they do not repeat.
ElementOrigin stated_element(const Function *kernel, const Launch *launch, DataKind kind,
                             const Variable *buffer, int64_t offset, const Type *type, Scalar *value);
