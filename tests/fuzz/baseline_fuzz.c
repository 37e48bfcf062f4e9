// A baseline, held against the report of one finding.
#include "cli/findings/baseline.h"
#include "rules/rule.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    const Baseline *baseline = baseline_load(arena, fuzz_file(arena, "baseline.json", bytes, size), &error);
    ASSERT_EXPLAINED(baseline, error);
    if (!baseline)
        return;
    g_autoptr(Report) report = report_new();
    const Function *kernel = fuzz_unit()->kernels->pdata[0];
    rule_report(&(RuleContext){.report = report, .arena = arena, .rule = &rule_data_race, .kernel = kernel},
                kernel->loc, "a race");
    baseline_apply(baseline, report);
}
