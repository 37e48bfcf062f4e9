// analyzer/kernel/prover/race_queries.h: asks a query for each way in which a trace could go wrong.
#pragma once

#include "analyzer/kernel/prover/query.h"

// Hears of a query that the solver could not rule out, and says whether to go on.
typedef bool (*OpenHandler)(const Query *query, void *data);

typedef enum { PASS_COMPLETE, PASS_STOPPED, PASS_TOO_LARGE } PassOutcome;

// Races, divergence and copies.
PassOutcome ask_race_queries(QueryContext *context, OpenHandler handler, void *data);
// The accesses that may pass the end of an object of known size, one for each site.
void ask_bounds_queries(QueryContext *context, OpenHandler handler, void *data);
