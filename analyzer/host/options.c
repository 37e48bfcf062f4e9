#include "analyzer/host/options.h"

const char *const *host_kernel_files(const HostOptions *options) {
    static const char *const none[] = {NULL};
    return options->project.kernel_files ? options->project.kernel_files(options->project.data) : none;
}

const Unit *host_unit_defining(const HostOptions *options, const char *name) {
    const HostProject *project = &options->project;
    return project->unit_defining ? project->unit_defining(name, project->data) : NULL;
}

const GPtrArray *host_units_matching(const HostOptions *options, const char *pattern) {
    const HostProject *project = &options->project;
    return project->units_matching ? project->units_matching(pattern, project->data) : NULL;
}

const HostWrapper *host_wrapper_for(const HostOptions *options, const Function *function) {
    for (unsigned i = 0; i < options->wrapper_count; i++)
        if (g_str_equal(options->wrappers[i].function, function->name))
            return &options->wrappers[i];
    return NULL;
}
