#include "rules/rule.h"

const Rule rule_run_failure = {
    .id = "run-failure",
    .severity = SEVERITY_ERROR,
    .summary = "a kernel fails to build on the device, crashes or hangs",
};
