#include "rules/rule.h"

const Rule rule_out_of_bounds = {
    .id = "out-of-bounds",
    .severity = SEVERITY_ERROR,
    .summary = "an access passes the end of an array",
};
