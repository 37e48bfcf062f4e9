#include "rules/rule.h"

const Rule rule_redundant_barrier = {
    .id = "redundant-barrier",
    .severity = SEVERITY_ERROR,
    .summary = "a barrier orders nothing",
};
