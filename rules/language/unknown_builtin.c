#include "rules/language/finding.h"

static void check(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_UNKNOWN_BUILTIN);
}

const Rule rule_unknown_builtin = {
    .id = "unknown-builtin",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "a name is not one of OpenCL C's built-ins",
    .explanation = "Names from the C library, CUDA and shading languages do not exist in OpenCL C. Its "
                   "math functions are overloaded, so they have no `f` suffix; ids come from get_global_id "
                   "and its kin; and there is no heap. The message names the built-in to use, where there "
                   "is one.",
    .bad = "kernel void root(global float *data) {\n"
           "    data[get_global_id(0)] = sqrtf(data[get_global_id(0)]);\n"
           "}\n",
    .good = "kernel void root(global float *data) {\n"
            "    data[get_global_id(0)] = sqrt(data[get_global_id(0)]);\n"
            "}\n",
};
