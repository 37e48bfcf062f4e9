#include "rules/rule.h"

const Rule rule_double_literal = {
    .id = "double-literal",
    .severity = SEVERITY_ERROR,
    .summary = "a double literal widens single-precision arithmetic",
};
