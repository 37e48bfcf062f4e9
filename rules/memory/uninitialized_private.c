#include "rules/rule.h"

const Rule rule_uninitialized_private = {
    .id = "uninitialized-private",
    .severity = SEVERITY_ERROR,
    .summary = "a variable is read before it has a value",
};
