// analyzer/kernel/prover/lists.h: what `distinct` and `sorted` say of the elements that a query reads.
// The quantified fact is instantiated for each pair of them.
#pragma once

#include "analyzer/kernel/prover/query.h"

// `cond`, and the facts about its elements.
const Cond *with_list_facts(const Trace *trace, const Cond *cond);

// Of Variable: the buffers of integers whose elements, read at a place of a work-item's or a group's own,
// go into the query.
GPtrArray *lists_in_query(const Trace *trace, const Query *query);
