// analyzer/host/host.h: follows a host program and gives the model that its OpenCL calls leave behind.
#pragma once

#include "analyzer/ir/unit.h"

typedef struct HostModel HostModel;

typedef struct {
    const char *const *kernel_flags; // The user's build options, as in FrontendOptions.
    const char *project_root;        // Files that the host reads are looked for here and beside it.
    const char *const *kernel_files; // The project's kernel files. Ends with NULL.
} HostOptions;

// Whether `source` or a header beside it may use OpenCL. It is quick, and says no only when sure.
bool host_may_use_opencl(const Source *source);

const HostModel *host_analyze(Arena *arena, const Unit *unit, const HostOptions *options);
