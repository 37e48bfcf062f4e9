#include "rules/rule.h"

const Rule rule_reduction_drops_elements = {
    .id = "reduction-drops-elements",
    .severity = SEVERITY_ERROR,
    .summary = "a reduction leaves slots out, or counts them twice",
};
