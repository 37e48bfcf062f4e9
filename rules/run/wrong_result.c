#include "rules/rule.h"

// The two examples differ only in the kernel's last lines.
#define PAIRWISE_SUM                                                                                         \
    "// clcheck: global-size=(n+1)/2\n"                                                                      \
    "// clcheck: arg in = random[n]\n"                                                                       \
    "// clcheck: arg out = zeros[(n + 1) / 2]\n"                                                             \
    "// clcheck: ensure sum(out) == sum(in)\n"                                                               \
    "kernel void add_pairs(global const int *in, global int *out, int n) {\n"                                \
    "    const int i = get_global_id(0);\n"                                                                  \
    "    if (2 * i + 1 < n)\n"                                                                               \
    "        out[i] = in[2 * i] + in[2 * i + 1];\n"

const Rule rule_wrong_result = {
    .id = "wrong-result",
    .severity = SEVERITY_ERROR,
    .summary = "an ensure line is false after a launch",
    .explanation =
        "`clcheck run` and `--confirm` launch a kernel with awkward sizes, and with inputs of mixed "
        "signs, all negative and all positive, and test its `ensure` lines each time. The finding "
        "gives the actual and the expected value, and a command that repeats the smallest launch "
        "that failed. Mend the kernel, or if it is not meant for such a launch, say so with an "
        "`assume` line or a range such as `random(1,100)[n]`.",
    .bad = PAIRWISE_SUM "}\n",
    .good = PAIRWISE_SUM "    else if (2 * i < n)\n"
                         "        out[i] = in[2 * i];\n"
                         "}\n",
};
