#include "rules/rule.h"

const Rule rule_data_race = {
    .id = "data-race",
    .severity = SEVERITY_ERROR,
    .summary = "two work-items conflict, and no barrier can order them",
};
