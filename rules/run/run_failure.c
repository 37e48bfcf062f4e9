#include "rules/rule.h"

const Rule rule_run_failure = {
    .id = "run-failure",
    .severity = SEVERITY_ERROR,
    .summary = "a kernel fails to build on the device, crashes or hangs",
    .explanation =
        "`clcheck run` or `--confirm` tried the kernel on a device, and it did not get through. "
        "A failed build comes with the driver's log. A crash usually means an address that was made from an "
        "integer, or a fault in a kernel that could not be instrumented. A launch that passes `--timeout` "
        "usually has a loop that never ends, or work-items that wait for each other. The finding gives a "
        "command that repeats the launch.",
    .bad = "int twice(int x);\n"
           "// clcheck: arg out = zeros[1]\n"
           "// clcheck: ensure out[0] == 6\n"
           "kernel void fill(global int *out) {\n"
           "    out[0] = twice(3);\n"
           "}\n",
    .good = "int twice(int x) { return 2 * x; }\n"
            "// clcheck: arg out = zeros[1]\n"
            "// clcheck: ensure out[0] == 6\n"
            "kernel void fill(global int *out) {\n"
            "    out[0] = twice(3);\n"
            "}\n",
};
