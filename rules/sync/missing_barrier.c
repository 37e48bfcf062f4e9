#include "rules/rule.h"

const Rule rule_missing_barrier = {
    .id = "missing-barrier",
    .severity = SEVERITY_ERROR,
    .summary = "two work-items of a group conflict, with no barrier between",
};
