// A kernel file, through the prover and the witness search. It is far slower than the lowering alone.
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    const Unit *unit = fuzz_kernel_file(arena, bytes, size);
    g_autoptr(Report) report = report_new();
    for (unsigned i = 0; unit && i < unit->kernels->len; i++) {
        const Function *kernel = unit->kernels->pdata[i];
        rules_check_kernel(arena, kernel, NULL, &fuzz_every_rule, report);
        const Verdict verdict = report_kernel(report, kernel->name, kernel->loc)->verdict;
        g_assert(!kernel->has_errors || verdict == VERDICT_UNKNOWN);
    }
}
