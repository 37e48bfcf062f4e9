// A kernel gets the worst verdict of all the jobs, so `cli` reports through this rule when they are done.
#include "rules/coverage/coverage.h"

void unproved_report(Report *report, const KernelResult *kernel) {
    const bool is_conditional = kernel->verdict == VERDICT_CONDITIONAL;
    if (!is_conditional && kernel->verdict != VERDICT_UNKNOWN)
        return;
    g_autofree char *message =
        g_strdup_printf("kernel '%s' is %s: %s", kernel->name,
                        is_conditional ? "proved only under a condition" : "not proved", kernel->reason);
    Finding *finding =
        report_add_finding(report, rule_unproved.id, rule_unproved.severity, (Loc){0}, message);
    finding->position = kernel->position;
    finding->kernel = kernel->name;
    if (kernel->gap)
        finding->help = kernel->gap->help;
    else if (is_conditional)
        finding->help = "if every launch meets the condition, state it with `// clcheck: assume`";
    else
        finding->help = "state what its launches have in common with `assume` or `local-size` directives, or "
                        "accept it with `// clcheck: ignore unproved -- REASON`";
}

const Rule rule_unproved = {
    .id = "unproved",
    .severity = SEVERITY_WARNING,
    .is_opt_in = true,
    .summary = "a kernel's verdict is unknown or conditional",
    .explanation =
        "No fault was found in the kernel, but races and barrier divergence were not ruled out for every "
        "launch. With `--select default,unproved`, CI insists on a proof for each kernel. State the missing "
        "fact in a directive or under `kernels` in the config, or bring into sight the code that the verdict's "
        "reason names.",
    .bad = "void store(global int *place); // It is linked in later.\n"
           "kernel void clear(global int *out) {\n"
           "    store(out + get_global_id(0));\n"
           "}\n",
    .good = "void store(global int *place) { *place = 0; }\n"
            "kernel void clear(global int *out) {\n"
            "    store(out + get_global_id(0));\n"
            "}\n",
};
