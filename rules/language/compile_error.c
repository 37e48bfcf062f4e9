#include "rules/language/finding.h"

static void check(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_ERROR);
}

const Rule rule_compile_error = {
    .id = "compile-error",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "the code does not compile",
    .explanation = "Clang refused the code for a reason that has no rule of its own. Errors that only "
                   "follow from the first are left out, and a kernel with an error is not analysed "
                   "further. If the host passes macros or include folders, give the same with -D and -I, "
                   "or check the host's source together with the kernel.",
    .bad = "kernel void mask(global float *data, float keep) {\n"
           "    data[get_global_id(0)] *= keep ? 1.0f : 0.0f;\n"
           "}\n",
    .good = "kernel void mask(global float *data, float keep) {\n"
            "    data[get_global_id(0)] *= keep != 0.0f ? 1.0f : 0.0f;\n"
            "}\n",
};
