// runner/findings.h: turns what happened on a device into findings of the `run` rules.
#pragma once

#include "runner/execute.h"

typedef struct {
    Report *report;
    const Unit *unit;
    const RunOptions *options;
    const char *device_name;
} Reporter;

void report_build_failure(const Reporter *reporter, Arena *arena, const Message *record);

// A launch that crashed, hung, or wrote past the end of a buffer.
void report_launch_failure(const Reporter *reporter, Arena *arena, const Trial *trial,
                           const Execution *execution);

// `detail` is from ensure_check.
void report_wrong_result(const Reporter *reporter, Arena *arena, const Trial *trial, const Ensure *ensure,
                         const char *detail);

// What the kernel printed, as notices.
void report_output(const Reporter *reporter, Arena *arena, const Function *kernel, const Message *record);
