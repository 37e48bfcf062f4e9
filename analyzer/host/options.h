// analyzer/host/options.h: what the user and the project tell the host analysis.
#pragma once

#include "analyzer/frontend/frontend.h"

// The other files of a host's project. Looking at them takes time, so they are asked for only when needed.
// Each function may be NULL.
typedef struct {
    const char *const *(*kernel_files)(void *data);
    const Unit *(*unit_defining)(const char *name, void *data);
    const GPtrArray *(*units_matching)(const char *pattern, void *data);
    void *data;
} HostProject;

// A helper whose body is not in sight, and the call of the API that it makes.
typedef struct {
    const char *function, *as;
    const unsigned *arguments; // The helper's that it passes on, counted from 1.
    unsigned argument_count;
} HostWrapper;

typedef struct {
    // The user's build options and launch facts for one program. May be NULL.
    FrontendOptions (*kernel_frontend)(const Source *program, const void *data);
    const void *kernel_frontend_data;
    const char *project_root; // Files that the host reads are looked for here and beside it.
    HostProject project;
    const HostWrapper *wrappers;
    unsigned wrapper_count;
    bool is_live; // The events come from a running program.
} HostOptions;

// The paths of the project's kernel files. The list ends with NULL.
const char *const *host_kernel_files(const HostOptions *options);
// The unit of the one other host file that defines the function or variable `name`; NULL if there is none, or
// if it is not clear which. In C++, `name` may be qualified. A file always gives the same unit, which lasts
// as long as the host's own.
const Unit *host_unit_defining(const HostOptions *options, const char *name);
// Of Unit: the nearest few other files of the host's program whose text matches a GRegex. It may be NULL.
const GPtrArray *host_units_matching(const HostOptions *options, const char *pattern);
// NULL if the user has not described `function`.
const HostWrapper *host_wrapper_for(const HostOptions *options, const Function *function);
