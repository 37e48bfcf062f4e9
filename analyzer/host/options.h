// analyzer/host/options.h: what the user and the project tell the host analysis.
#pragma once

typedef struct {
    const char *const *kernel_flags; // The user's build options, as in FrontendOptions. May be NULL.
    const char *project_root;        // Files that the host reads are looked for here and beside it.
    const char *const *kernel_files; // The project's kernel files. Ends with NULL, or is NULL.
} HostOptions;
