// analyzer/kernel/launch_model.h: a launch and two of its work-items, as the solver guessed them for a query
// that it left open. Nothing is known to go wrong there until the launch has been run.
#pragma once

#include "analyzer/ir/ir.h"

typedef struct {
    uint64_t local_size[MAX_DIMENSIONS], group_count[MAX_DIMENSIONS];
    WorkItem items[2];
    int64_t (*arguments)[MAX_LANES]; // By parameter and lane. It is 0 where the query says nothing.
} LaunchModel;
