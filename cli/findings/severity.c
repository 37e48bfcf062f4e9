#include "cli/findings/severity.h"

void severity_configure(Finding *finding, Settings *settings) {
    const RuleEntry *entry = rules_find(finding->rule);
    GHashTable *severities = settings_options(settings, finding->position.file)->severities;
    if (!entry || !severities ||
        (finding->severity == SEVERITY_NOTE && entry->rule->severity != SEVERITY_NOTE))
        return;
    const Severity *given = g_hash_table_lookup(severities, finding->rule);
    if (!given)
        given = g_hash_table_lookup(severities, entry->group);
    if (given)
        finding->severity = *given;
}

void severity_configure_all(Report *report, Settings *settings) {
    for (unsigned i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];
        if (!g_str_equal(finding->rule, rule_not_checked.id))
            severity_configure(finding, settings);
    }
}
