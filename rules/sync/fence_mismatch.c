#include "rules/rule.h"

const Rule rule_fence_mismatch = {
    .id = "fence-mismatch",
    .severity = SEVERITY_ERROR,
    .summary = "a barrier does not fence the memory that is shared across it",
};
