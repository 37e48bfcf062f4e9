// A kernel file: lowered, printed, put to every rule, and instrumented.
#include "analyzer/frontend/frontend.h"
#include "analyzer/ir/dump.h"
#include "runner/instrument/instrument.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    const Source *source = fuzz_source(arena, "k.cl", bytes, size);
    if (!source)
        return;
    g_autoptr(GError) error = NULL;
    const Unit *unit = frontend_load(arena, source, LANGUAGE_OPENCL, &(FrontendOptions){0}, &error);
    ASSERT_EXPLAINED(unit, error);
    if (!unit)
        return;
    g_free(dump_unit(unit));
    g_autoptr(Report) report = report_new();
    rules_check_kernels(arena, unit, &fuzz_every_rule, report);
    for (unsigned i = 0; i < unit->kernels->len; i++) {
        const Function *kernel = unit->kernels->pdata[i];
        g_assert(!kernel->has_errors ||
                 report_kernel(report, kernel->name, kernel->loc)->verdict == VERDICT_UNKNOWN);
        if (!unit->has_errors)
            instrument_kernel(arena, unit, kernel);
    }
}
