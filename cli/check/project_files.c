#include "cli/check/project_files.h"

// Each helper file costs a parse.
enum { MAX_HELPER_UNITS = 32, MAX_MATCHING_UNITS = 3 };

struct ProjectFiles {
    const Job *job;
    const char *root;
    const Unit *host;
    GPtrArray *kernel_files, *headers; // Of paths, ended by NULL. These three are NULL until they are needed.
    GPtrArray *sources;                // Of Source: the nearest C and C++ files.
    GHashTable *units;                 // From a helper's Source to its Unit, or to NULL.
};

ProjectFiles *project_files_new(const Job *job) {
    ProjectFiles *project = ARENA_NEW(job->arena, ProjectFiles);
    *project = (ProjectFiles){
        .job = job,
        .root = arena_own(job->arena, input_project_root(job->input), g_free),
        .units = arena_hash_table(job->arena, NULL, NULL),
    };
    return project;
}

const char *project_files_root(const ProjectFiles *project) {
    return project->root;
}

// Those of the project, and any others that the user named.
static GPtrArray *list_kernel_files(const Job *job, const char *root) {
    // A folder that was not asked about fails nothing by being unreadable.
    GPtrArray *files = tree_list_files(job->context->tree, job->arena, root, FILE_SET(FILE_KERNEL), NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < files->len; i++)
        g_hash_table_add(listed, files->pdata[i]);
    for (unsigned i = 0; i < job->context->inputs->len; i++) {
        const Input *input = job->context->inputs->pdata[i];
        if (input->is_named && input->kind == FILE_KERNEL && !g_hash_table_contains(listed, input->path))
            g_ptr_array_add(files, (char *)input->path);
    }
    return files;
}

static GPtrArray *list_around(const ProjectFiles *project, unsigned kinds) {
    const Job *job = project->job;
    return tree_list_around(job->context->tree, job->arena, job->input->path, project->root, kinds);
}

static const char *const *kernel_files(void *data) {
    ProjectFiles *project = data;
    if (!project->kernel_files) {
        project->kernel_files = list_kernel_files(project->job, project->root);
        g_ptr_array_add(project->kernel_files, NULL);
    }
    return (const char *const *)project->kernel_files->pdata;
}

static const char *const *project_headers(void *data) {
    ProjectFiles *project = data;
    if (!project->headers) {
        project->headers = list_around(project, FILE_SET(FILE_HEADER));
        g_ptr_array_add(project->headers, NULL);
    }
    return (const char *const *)project->headers->pdata;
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

static const GPtrArray *host_sources(ProjectFiles *project) {
    if (!project->sources)
        project->sources = source_cache_read(project->job->context->source_cache, project->job->arena,
                                             list_around(project, FILE_SET(FILE_C) | FILE_SET(FILE_CXX)));
    return project->sources;
}

// Why a helper cannot be read is for its own check to say.
static const Unit *load_helper(ProjectFiles *project, const Source *source) {
    void *unit = NULL;
    if (!source || g_hash_table_lookup_extended(project->units, source, NULL, &unit) ||
        g_hash_table_size(project->units) >= MAX_HELPER_UNITS)
        return unit;
    const FrontendOptions frontend = project_files_frontend(project, source->path);
    unit =
        frontend_load(project->job->arena, source, file_language(file_kind(source->path)), &frontend, NULL);
    g_hash_table_insert(project->units, (Source *)source, unit);
    return unit;
}

static const char *const *find(NameUse use, const char *name, void *data) {
    ProjectFiles *project = data;
    GPtrArray *paths = arena_ptr_array(project->job->arena);
    const GPtrArray *sources = host_sources(project);
    const Source *definer = use == NAME_DEFINED ? find_defining_file(sources, project->host, name) : NULL;
    if (definer)
        g_ptr_array_add(paths, (char *)definer->path);
    const char *colon = strrchr(name, ':');
    g_autofree char *word = g_regex_escape_string(colon ? colon + 1 : name, -1);
    g_autofree char *pattern =
        use == NAME_WRITTEN
            ? g_strdup_printf("\\b%s\\b(\\[[^;\\n]*\\])*\\s*(=[^=]|\\.\\w+\\()|&[\\w.>(-]*\\b%s\\b", word,
                              word)
            : g_strdup_printf("\\b%s\\b", word);
    for (unsigned i = 0; use != NAME_DEFINED && *word && i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (g_regex_match_simple(pattern, source->text, G_REGEX_RAW, 0) &&
            may_link_with_host(source, project->host))
            g_ptr_array_add(paths, (char *)source->path);
    }
    g_ptr_array_add(paths, NULL);
    return (const char *const *)paths->pdata;
}

static const Unit *load(const char *path, void *data) {
    const GPtrArray *sources = host_sources(data);
    for (unsigned i = 0; i < sources->len; i++)
        if (g_str_equal(((const Source *)sources->pdata[i])->path, path))
            return load_helper(data, sources->pdata[i]);
    return NULL;
}

static const GPtrArray *units_matching(const char *pattern, void *data) {
    ProjectFiles *project = data;
    GPtrArray *units = arena_ptr_array(project->job->arena);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    const GPtrArray *sources = host_sources(project);
    for (unsigned i = 0; regex && i < sources->len && units->len < MAX_MATCHING_UNITS; i++) {
        const Source *source = sources->pdata[i];
        const bool is_match =
            g_regex_match(regex, source->text, 0, NULL) && may_link_with_host(source, project->host);
        const Unit *unit = is_match ? load_helper(project, source) : NULL;
        if (unit)
            g_ptr_array_add(units, (Unit *)unit);
    }
    return units;
}

HostProject project_files_for_host(ProjectFiles *project, const Unit *host) {
    project->host = host;
    const bool is_compiled = host->language != LANGUAGE_PYTHON;
    return (HostProject){
        .kernel_files = kernel_files,
        .find = is_compiled ? find : NULL,
        .load = load,
        .units_matching = is_compiled ? units_matching : NULL,
        .data = project,
    };
}
