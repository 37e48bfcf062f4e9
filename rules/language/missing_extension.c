#include "rules/language/finding.h"

static void check(RuleContext *ctx, const Unit *unit) {
    report_diagnostics(ctx, unit, DIAGNOSTIC_MISSING_EXTENSION);
}

const Rule rule_missing_extension = {
    .id = "missing-extension",
    .severity = SEVERITY_ERROR,
    .check_unit = check,
    .summary = "an extension is used without being enabled",
    .explanation = "Arithmetic on half, atomics on 64 bits, double before OpenCL C 1.2, writes to 3D "
                   "images before 2.0 and sub-groups before 3.0 are extensions. Each needs `#pragma OPENCL "
                   "EXTENSION name : enable` above its first use, and a device that has it. Some drivers "
                   "do not ask for the pragma; others refuse the kernel.",
    .bad = "kernel void total(global const long *in, global long *sum) {\n"
           "    atom_add(sum, in[get_global_id(0)]);\n"
           "}\n",
    .good = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
            "kernel void total(global const long *in, global long *sum) {\n"
            "    atom_add(sum, in[get_global_id(0)]);\n"
            "}\n",
};
