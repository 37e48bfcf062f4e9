// Only the whole report shows that a directive silences nothing, so `cli` reports through this rule.
#include "rules/rule.h"

const Rule rule_unused_ignore = {
    .id = "unused-ignore",
    .severity = SEVERITY_NOTE,
    .summary = "an ignore directive silences nothing",
    .explanation =
        "The fault was mended or has moved, and the directive would now hide a new one. Remove it, or move it "
        "to the line that it is meant for. If its finding shows only in another build or in a run, add "
        "`unused-ignore` to its list of rules.",
    .bad = "kernel void clear(global int *out) {\n"
           "    out[get_global_id(0)] = 0; // clcheck: ignore data-race -- any writer will do\n"
           "}\n",
    .good = "kernel void clear(global int *out) {\n"
            "    out[get_global_id(0)] = 0;\n"
            "}\n",
};
