// runner/instrument/pending.c: says of every kernel that it cannot be instrumented.
#include "runner/instrument/instrument.h"

#define WEAK __attribute__((weak))
#pragma GCC diagnostic ignored "-Wunused-parameter"

WEAK const Instrumented *instrument_kernel(Arena *arena, const Unit *unit, const Function *kernel) {
    static const Instrumented none = {.obstacle = "this version instruments no kernel"};
    return &none;
}
WEAK const char *instrument_source(Arena *arena, const Instrumented *const *kernels, unsigned count) {
    g_assert_not_reached();
}
WEAK const InstrumentedLaunch *instrument_launch(Arena *arena, const Instrumented *instrumented,
                                                 const Launch *logical, unsigned width,
                                                 const char **problem) {
    g_assert_not_reached();
}
WEAK const RunOutcome *instrument_outcome(Arena *arena, const InstrumentedLaunch *launch, const void *records,
                                          uint64_t size) {
    g_assert_not_reached();
}
WEAK bool run_fault_same_cause(const RunFault *a, const RunFault *b) {
    g_assert_not_reached();
}
WEAK bool run_fault_confirms(const RunFault *fault, const Finding *finding) {
    g_assert_not_reached();
}
WEAK Finding *run_fault_report(Report *report, Arena *arena, const RunFault *fault) {
    g_assert_not_reached();
}
