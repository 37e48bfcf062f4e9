#include "cli/check/project_files.h"

#include "cli/index/linkage.h"
#include "rules/coverage/coverage.h"

// What one host may spend on parsing other files, in the units of file_parse_cost.
enum { HELPER_BUDGET = 128 };
// The same where dozens of hosts are read unasked, and their helpers would cost more than all the rest.
enum { SHARED_HELPER_BUDGET = 32 };

struct ProjectFiles {
    const Job *job;
    const char *root;
    Index *index;
    GHashTable *units; // From a helper's path to its Unit, or to NULL.
    unsigned spent;
    GPtrArray *left_out; // The paths of the helpers that the budget did not allow.
};

ProjectFiles *project_files_new(const Job *job) {
    ProjectFiles *project = ARENA_NEW(job->arena, ProjectFiles);
    *project = (ProjectFiles){
        .job = job,
        .root = arena_own(job->arena, input_project_root(job->input), g_free),
        .index = indexes_find(job->context->indexes, job->input),
        .units = arena_hash_table(job->arena, g_str_hash, g_str_equal),
        .left_out = arena_ptr_array(job->arena),
    };
    return project;
}

const char *project_files_root(const ProjectFiles *project) {
    return project->root;
}

static const char *const *kernel_files(void *project) {
    return index_paths(((ProjectFiles *)project)->index, FILE_KERNEL);
}

static const char *const *project_headers(void *project) {
    return index_paths(((ProjectFiles *)project)->index, FILE_HEADER);
}

FrontendOptions project_files_frontend(ProjectFiles *project, const char *path) {
    const Job *job = project->job;
    if (file_kind(path) == FILE_PYTHON)
        return (FrontendOptions){0};
    GPtrArray *flags = arena_ptr_array(job->arena);
    const bool has_entry = compile_commands_add_flags(job->context->commands, job->arena, path, flags);
    g_ptr_array_extend(flags, job->options->host_flags, NULL, NULL);
    g_ptr_array_add(flags, NULL);
    return (FrontendOptions){.flags = (const char *const *)flags->pdata,
                             .has_build_flags = has_entry,
                             .list_headers = project_headers,
                             .headers_data = project};
}

static const IndexedFile *host_file(const ProjectFiles *project) {
    return index_file(project->index, project->job->input->path);
}

static const char *const *find(NameUse use, const char *name, void *data) {
    static const UseFlags uses[] = {
        [NAME_CALLED] = USE_IN_BODY,
        [NAME_WRITTEN] = USE_MAY_CHANGE | USE_SHARED_VALUE,
        [NAME_MENTIONED] = USE_MENTIONED,
        [NAME_QUOTED] = USE_QUOTED,
    };
    const ProjectFiles *project = data;
    const IndexedFile *host = host_file(project);
    g_autoptr(GPtrArray) files = use == NAME_DEFINED
                                     ? g_ptr_array_new()
                                     : linkage_find_users(project->index, host, link_name(name), uses[use]);
    const IndexedFile *definer =
        use == NAME_DEFINED ? linkage_find_definer(project->index, host, link_name(name)) : NULL;
    if (definer)
        g_ptr_array_add(files, (IndexedFile *)definer);
    const char **paths = ARENA_ARRAY(project->job->arena, const char *, files->len + 2);
    for (unsigned i = 0; i < files->len; i++)
        paths[i] = ((const IndexedFile *)files->pdata[i])->path;
    // The files that the index left out may mention anything. They count as one that cannot be read.
    if (use == NAME_MENTIONED && index_cutoff_reason(project->index))
        paths[files->len] = project->root;
    return paths;
}

// Why a helper cannot be read is for its own check to say.
static const Unit *load(const char *path, void *data) {
    ProjectFiles *project = data;
    Arena *arena = project->job->arena;
    void *unit = NULL;
    if (g_hash_table_lookup_extended(project->units, path, NULL, &unit))
        return unit;
    path = arena_strdup(arena, path);
    const FileKind kind = file_kind(path);
    if (project->spent + file_parse_cost(kind) >
        (project->job->input->is_one_of_many ? SHARED_HELPER_BUDGET : HELPER_BUDGET)) {
        g_ptr_array_add(project->left_out, (char *)path);
    } else {
        project->spent += file_parse_cost(kind);
        const FrontendOptions frontend = project_files_frontend(project, path);
        unit = (Unit *)helper_cache_load(project->job->context->helpers, project->index, path, &frontend);
    }
    g_hash_table_insert(project->units, (char *)path, unit);
    return unit;
}

// The index does not know the functions that the user has described as calls of the API.
static bool may_reach_api(const char *function, void *data) {
    const ProjectFiles *project = data;
    return project->job->options->wrappers->len > 0 ||
           linkage_may_reach_api(project->index, host_file(project), link_name(function));
}

HostProject project_files_for_host(ProjectFiles *project) {
    const bool is_compiled = project->job->input->kind != FILE_PYTHON;
    return (HostProject){
        .kernel_files = kernel_files,
        .find = is_compiled ? find : NULL,
        .load = load,
        .may_reach_api = is_compiled ? may_reach_api : NULL,
        .data = project,
    };
}

static const char cutoff_help[] =
    "name the files that matter too, or check the running program with `clcheck exec`";

bool project_files_is_cutoff(const Finding *finding) {
    return g_strcmp0(finding->help, cutoff_help) == 0;
}

void project_files_report_cutoff(const ProjectFiles *project, const Source *host, Report *report) {
    if (project->left_out->len > 0)
        not_checked_report(
            report, (Loc){.source = host}, cutoff_help,
            "a part of this host is not checked: the budget for parsing its helpers leaves out %u, such as %s",
            project->left_out->len, (const char *)project->left_out->pdata[0]);
}
