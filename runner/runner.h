// runner/runner.h: builds and launches kernels on a device, in a separate process, and tests their results.
// What goes wrong in a kernel is a finding. False and an error mean that it could not be tried at all.
#pragma once

#include "analyzer/core/report.h"
#include "analyzer/ir/unit.h"

typedef struct {
    const char *device; // A number or part of a name from `clcheck devices`; NULL for the first.
    uint64_t seed;
    double timeout_seconds;         // For one launch.
    const char *const *build_flags; // As in FrontendOptions.
    // The user's flags that a repeating `clcheck run` command needs beside those, unquoted. Ends with NULL.
    const char *const *repeat_flags;
} RunOptions;

// `clcheck run`: sweeps every kernel of the unit, and counts the launches in its KernelResult.
bool runner_run(Arena *arena, const Unit *unit, const RunOptions *options, Report *report, GError **error);

// `--confirm`: as runner_run, for the kernels that have an `ensure`. `report` holds the unit's findings.
bool runner_confirm(Arena *arena, const Unit *unit, const RunOptions *options, Report *report,
                    GError **error);

typedef struct {
    const char *name, *platform, *type, *version;
    uint64_t max_group_size, local_memory_bytes, global_memory_bytes;
} DeviceInfo;

// Of DeviceInfo, in the order that numbers them from 0. With no device, the error says what to install.
GPtrArray *runner_list_devices(Arena *arena, GError **error);
