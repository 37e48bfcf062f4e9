#include "rules/rule.h"

const Rule rule_arg_size = {
    .id = "arg-size",
    .severity = SEVERITY_ERROR,
    .summary = "a kernel argument is set with the wrong size",
};
