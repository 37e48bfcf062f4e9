#include "rules/coverage/coverage.h"

Finding *not_checked_report(Report *report, Loc loc, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Finding *finding =
        report_add_finding(report, rule_not_checked.id, rule_not_checked.severity, loc, message);
    finding_set_help(report, finding, "%s", help);
    return finding;
}

const Rule rule_not_checked = {
    .id = "not-checked",
    .severity = SEVERITY_NOTE,
    .is_always_selected = true,
    .summary = "a kernel, a program or a part of a host was not analysed",
    .explanation =
        "A fault there would go unreported. The finding names the cause, such as an error, an `#if` or a "
        "build option that is not known, and the way to mend it. It is a warning when none of a kernel file's "
        "kernels was checked, and no finding that is shown or in the baseline says why. A baseline that holds "
        "the warning makes it a note. `--select` never hides it; `--ignore not-checked` and an `ignore` "
        "directive do.",
    .bad = "#define VERSION 1\n"
           "#if VERSION > 1\n"
           "kernel void clear(global int *out) {\n"
           "    out[get_global_id(0)] = 0;\n"
           "}\n"
           "#endif\n",
    .good = "#define VERSION 2\n"
            "#if VERSION > 1\n"
            "kernel void clear(global int *out) {\n"
            "    out[get_global_id(0)] = 0;\n"
            "}\n"
            "#endif\n",
};
