#include "rules/rule.h"

const Rule rule_barrier_divergence = {
    .id = "barrier-divergence",
    .severity = SEVERITY_ERROR,
    .summary = "only part of the work-group reaches a barrier",
};
