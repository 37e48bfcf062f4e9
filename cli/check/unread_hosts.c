#include "cli/check/unread_hosts.h"

#include "rules/faults.h"

static bool rests_on_the_host(const Finding *finding) {
    return (g_str_equal(finding->rule, fault_rule(FAULT_DIVERGENCE)->id) && finding->chosen_args >= 1) ||
           (g_str_equal(finding->rule, fault_rule(FAULT_DATA_RACE)->id) && finding->chosen_args >= 2);
}

void unread_hosts_discount(Report *report) {
    for (unsigned i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];
        if (finding->severity == SEVERITY_NOTE || !rests_on_the_host(finding))
            continue;
        finding->severity = SEVERITY_NOTE;
        finding->help = "its hosts were not read, and may never pass these arguments; check this file alone";
    }
    report_withdraw_faults(report, "it has a fault for some arguments, and its hosts were not read");
}
