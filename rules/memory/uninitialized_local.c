#include "rules/rule.h"

const Rule rule_uninitialized_local = {
    .id = "uninitialized-local",
    .severity = SEVERITY_ERROR,
    .summary = "local memory is read before it has a value",
};
