#include "rules/rule.h"

const Rule rule_run_failure = {
    .id = "run-failure",
    .severity = SEVERITY_ERROR,
    .summary = "a kernel fails to build on the device, crashes or hangs",
    .explanation =
        "`clcheck run` or `--confirm` tried the kernel on a device, and it did not get through. "
        "A failed build comes with the driver's log. A crash, or a write just past the end of a "
        "buffer, usually means an index with no guard, or an `arg` line that gives too short a "
        "buffer. A launch that passes `--timeout` usually has a loop that never ends, or work-items "
        "that wait for each other. The finding gives a command that repeats the launch.",
    .bad = "// clcheck: local-size=64 global-size=n\n"
           "// clcheck: arg out = zeros[n]\n"
           "// clcheck: ensure out[i] == 1\n"
           "kernel void fill(global int *out, uint n) {\n"
           "    out[get_global_id(0)] = 1;\n"
           "}\n",
    .good = "// clcheck: local-size=64 global-size=n\n"
            "// clcheck: arg out = zeros[n]\n"
            "// clcheck: ensure out[i] == 1\n"
            "kernel void fill(global int *out, uint n) {\n"
            "    if (get_global_id(0) < n)\n"
            "        out[get_global_id(0)] = 1;\n"
            "}\n",
};
