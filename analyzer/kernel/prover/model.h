// analyzer/kernel/prover/model.h: asks the solver where an open query goes wrong.
#pragma once

#include "analyzer/kernel/launch_model.h"
#include "analyzer/kernel/prover/query.h"

// `local_size` is tried where the launch leaves that open. Returns NULL if no model turns up soon.
const LaunchModel *query_model(Arena *arena, QueryContext *context, const Query *query, unsigned param_count,
                               const uint32_t local_size[MAX_DIMENSIONS]);
