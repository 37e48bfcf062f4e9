#include "analyzer/host/options.h"

const char *const *host_kernel_files(const HostOptions *options) {
    static const char *const none[] = {NULL};
    return options->project.kernel_files ? options->project.kernel_files(options->project.data) : none;
}

const Unit *host_unit_defining(const HostOptions *options, const char *name) {
    UnitSearch search = host_find_units(options, NAME_DEFINED, name);
    return unit_search_next(&search);
}

bool host_may_reach_api(const HostOptions *options, const char *function) {
    const HostProject *project = &options->project;
    return !project->may_reach_api || project->may_reach_api(function, project->data);
}

UnitSearch host_find_units(const HostOptions *options, NameUse use, const char *name) {
    static const char *const none[] = {NULL};
    const HostProject *project = &options->project;
    return (UnitSearch){.project = project,
                        .paths = project->find ? project->find(use, name, project->data) : none};
}

const Unit *unit_search_next(UnitSearch *search) {
    while (*search->paths) {
        const Unit *unit = search->project->load(*search->paths++, search->project->data);
        if (unit)
            return unit;
        search->is_incomplete = true;
    }
    return NULL;
}

const HostWrapper *host_wrapper_for(const HostOptions *options, const Function *function) {
    for (unsigned i = 0; i < options->wrapper_count; i++)
        if (g_str_equal(options->wrappers[i].function, function->name))
            return &options->wrappers[i];
    return NULL;
}
