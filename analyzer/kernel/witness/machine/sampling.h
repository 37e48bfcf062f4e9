// analyzer/kernel/witness/machine/sampling.h: which work-items a run takes when it cannot take them all.
#pragma once

#include "analyzer/core/witness.h"

typedef enum {
    TAKES_WHOLE_GROUPS,
    // These two are only for code in which no value passes between work-items.
    TAKES_FEW_ITEMS, // Of each group: the focus, both ends, and some that are commonly paired with the first.
    TAKES_FOCUS_ONLY,
} ItemChoice;

enum { MAX_FOCUS = 4 };

typedef struct {
    ItemChoice choice;
    // Work-items of the launch that are run in any case, with their groups.
    WorkItem focus[MAX_FOCUS];
    unsigned focus_count;
} Sampling;

bool sampling_takes_item(const Sampling *sampling, const uint64_t local_size[MAX_DIMENSIONS],
                         const WorkItem *item);
