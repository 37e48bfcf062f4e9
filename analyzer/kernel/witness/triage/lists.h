// analyzer/kernel/witness/triage/lists.h: the tests of pair_triage for two accesses at indices from data.
#pragma once

#include "analyzer/kernel/witness/triage/triage.h"

bool meets_on_stated_data(const TriageCase *c);
bool shares_one_index(const TriageCase *c);
bool walks_from_listed_offset(const TriageCase *c);
bool uses_list_of_indices(const TriageCase *c);
