#include "rules/rule.h"

const Rule rule_wrong_result = {
    .id = "wrong-result",
    .severity = SEVERITY_ERROR,
    .summary = "an ensure line is false after a launch",
};
