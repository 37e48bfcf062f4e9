// analyzer/host/options.h: what the user and the project tell the host analysis.
#pragma once

#include "analyzer/frontend/frontend.h"

// The other files of a host's project. Looking at them takes time, so they are asked for only when needed.
// Either function may be NULL.
typedef struct {
    const char *const *(*kernel_files)(void *data);
    const Unit *(*unit_defining)(const char *name, void *data);
    void *data;
} HostProject;

typedef struct {
    const char *const *kernel_flags; // The user's build options, as in FrontendOptions. May be NULL.
    const FlagDirective *directives; // The user's launch facts, as in FrontendOptions.
    unsigned directive_count;
    const char *project_root; // Files that the host reads are looked for here and beside it.
    HostProject project;
} HostOptions;

// The paths of the project's kernel files. The list ends with NULL.
const char *const *host_kernel_files(const HostOptions *options);
// The unit of the one other host file that defines the function `name`; NULL if there is none, or if it is
// not clear which. In C++, `name` may be qualified. A file always gives the same unit, which lasts as long as
// the host's own.
const Unit *host_unit_defining(const HostOptions *options, const char *name);
