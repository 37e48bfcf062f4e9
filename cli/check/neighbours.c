#include "cli/check/neighbours.h"

// Each helper file costs a parse.
enum { MAX_HELPER_UNITS = 8, MAX_MATCHING_UNITS = 3 };

struct Neighbours {
    const Job *job;
    const char *root;
    const Unit *host;
    GPtrArray *kernel_files, *headers; // Of paths, ended by NULL. These three are NULL until they are needed.
    GPtrArray *sources;                // Of Source: the nearest C and C++ files.
    GHashTable *units;                 // From a helper's Source to its Unit, or to NULL.
    GHashTable *definitions;           // From a name to the Unit that defines it, or to NULL.
};

Neighbours *neighbours_new(const Job *job) {
    Neighbours *neighbours = ARENA_NEW(job->arena, Neighbours);
    *neighbours = (Neighbours){
        .job = job,
        .root = arena_own(job->arena, input_project_root(job->input), g_free),
        .units = arena_hash_table(job->arena, NULL, NULL),
        .definitions = arena_hash_table(job->arena, g_str_hash, g_str_equal),
    };
    return neighbours;
}

const char *neighbours_root(const Neighbours *neighbours) {
    return neighbours->root;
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

static GPtrArray *list_around(const Neighbours *neighbours, unsigned kinds) {
    const Job *job = neighbours->job;
    return tree_list_around(job->context->tree, job->arena, job->input->path, neighbours->root, kinds);
}

static const char *const *kernel_files(void *data) {
    Neighbours *neighbours = data;
    if (!neighbours->kernel_files) {
        neighbours->kernel_files = list_kernel_files(neighbours->job, neighbours->root);
        g_ptr_array_add(neighbours->kernel_files, NULL);
    }
    return (const char *const *)neighbours->kernel_files->pdata;
}

static const char *const *project_headers(void *data) {
    Neighbours *neighbours = data;
    if (!neighbours->headers) {
        neighbours->headers = list_around(neighbours, FILE_SET(FILE_HEADER));
        g_ptr_array_add(neighbours->headers, NULL);
    }
    return (const char *const *)neighbours->headers->pdata;
}

FrontendOptions neighbours_frontend(Neighbours *neighbours, const char *path) {
    const Job *job = neighbours->job;
    if (file_kind(path) == FILE_PYTHON)
        return (FrontendOptions){0};
    GPtrArray *flags = arena_ptr_array(job->arena);
    compile_commands_add_flags(job->context->commands, job->arena, path, flags);
    g_ptr_array_extend(flags, job->options->host_flags, NULL, NULL);
    g_ptr_array_add(flags, NULL);
    return (FrontendOptions){.flags = (const char *const *)flags->pdata,
                             .list_headers = project_headers,
                             .headers_data = neighbours};
}

static const GPtrArray *host_sources(Neighbours *neighbours) {
    if (!neighbours->sources)
        neighbours->sources = helpers_read(neighbours->job->context->helper_cache, neighbours->job->arena,
                                           list_around(neighbours, FILE_SET(FILE_C) | FILE_SET(FILE_CXX)));
    return neighbours->sources;
}

// Why a helper cannot be read is for its own check to say.
static const Unit *load_helper(Neighbours *neighbours, const Source *source) {
    void *unit = NULL;
    if (!source || g_hash_table_lookup_extended(neighbours->units, source, NULL, &unit) ||
        g_hash_table_size(neighbours->units) >= MAX_HELPER_UNITS)
        return unit;
    const FrontendOptions frontend = neighbours_frontend(neighbours, source->path);
    unit = frontend_load(neighbours->job->arena, source, file_language(file_kind(source->path)), &frontend,
                         NULL);
    g_hash_table_insert(neighbours->units, (Source *)source, unit);
    return unit;
}

static const Unit *unit_defining(const char *name, void *data) {
    Neighbours *neighbours = data;
    void *unit = NULL;
    if (g_hash_table_lookup_extended(neighbours->definitions, name, NULL, &unit))
        return unit;
    unit = (Unit *)load_helper(neighbours, helpers_find(host_sources(neighbours), neighbours->host, name));
    g_hash_table_insert(neighbours->definitions, arena_strdup(neighbours->job->arena, name), unit);
    return unit;
}

static const GPtrArray *units_matching(const char *pattern, void *data) {
    Neighbours *neighbours = data;
    GPtrArray *units = arena_ptr_array(neighbours->job->arena);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    const GPtrArray *sources = host_sources(neighbours);
    for (unsigned i = 0; regex && i < sources->len && units->len < MAX_MATCHING_UNITS; i++) {
        const Source *source = sources->pdata[i];
        const bool is_match =
            g_regex_match(regex, source->text, 0, NULL) && helpers_may_link(source, neighbours->host);
        const Unit *unit = is_match ? load_helper(neighbours, source) : NULL;
        if (unit)
            g_ptr_array_add(units, (Unit *)unit);
    }
    return units;
}

HostProject neighbours_project(Neighbours *neighbours, const Unit *host) {
    neighbours->host = host;
    const bool is_compiled = host->language != LANGUAGE_PYTHON;
    return (HostProject){
        .kernel_files = kernel_files,
        .unit_defining = is_compiled ? unit_defining : NULL,
        .units_matching = is_compiled ? units_matching : NULL,
        .data = neighbours,
    };
}
