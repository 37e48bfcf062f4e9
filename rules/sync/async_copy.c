#include "rules/rule.h"

const Rule rule_async_copy = {
    .id = "async-copy",
    .severity = SEVERITY_ERROR,
    .summary = "memory is used before its copy was waited for",
};
