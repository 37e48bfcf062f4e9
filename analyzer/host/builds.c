#include "analyzer/host/builds.h"

#include "analyzer/frontend/frontend.h"
#include "analyzer/host/firmness.h"

#include <string.h>

struct Builds {
    Arena *arena;
    const HostOptions *options;
    GHashTable *by_content; // From a digest of source and options to Build.
    GPtrArray *from_hosts;  // Of Build.
    GPtrArray *files;       // Of Source: the project's kernel files; NULL until they are needed.
    GPtrArray *offered;     // Of Source.
    GHashTable *signatures; // From Function to Signature.
    GHashTable *searches;   // From a name to what builds_search gave.
};

Builds *builds_new(Arena *arena, const HostOptions *options) {
    Builds *builds = ARENA_NEW(arena, Builds);
    *builds = (Builds){
        .arena = arena,
        .options = options,
        .by_content = arena_hash_table(arena, g_str_hash, g_str_equal),
        .from_hosts = arena_ptr_array(arena),
        .offered = arena_ptr_array(arena),
        .signatures = arena_hash_table(arena, NULL, NULL),
        .searches = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    return builds;
}

// The folder in which the host runs is not known, so a relative one is tried from each likely place.
static void add_include_folder(Builds *builds, GPtrArray *flags, const char *folder, const Source *host) {
    if (g_path_is_absolute(folder)) {
        g_ptr_array_add(flags, arena_printf(builds->arena, "-I%s", folder));
        return;
    }
    g_autofree char *beside_host = host ? g_path_get_dirname(host->path) : NULL;
    const char *const bases[] = {beside_host, builds->options->project_root};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++)
        if (bases[i])
            g_ptr_array_add(flags, arena_printf(builds->arena, "-I%s/%s", bases[i], folder));
}

// Keeps the options that change what the source means. False if any of them may have been missed.
static bool add_host_flags(Builds *builds, GPtrArray *flags, const Text *options, const Source *host) {
    if (!options)
        return false;
    if (options->bytes[strspn(options->bytes, " \t\r\n")] == '\0')
        return true;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(options->bytes, NULL, &words, NULL))
        return false;
    for (char **word = words; *word; word++) {
        const char *flag = *word;
        const bool is_separate = strlen(flag) == 2 && flag[0] == '-' && strchr("DUI", flag[1]) && word[1];
        const char *operand = is_separate ? *++word : "";
        char *joined = arena_printf(builds->arena, "%s%s", flag, operand);
        if (strstr(joined, TEXT_HOLE))
            continue;
        if (g_str_has_prefix(joined, "-I"))
            add_include_folder(builds, flags, joined + 2, host);
        else if (g_str_has_prefix(joined, "-D") || g_str_has_prefix(joined, "-U") ||
                 g_str_has_prefix(joined, "-cl-std=") || g_str_equal(joined, "-cl-fast-relaxed-math"))
            g_ptr_array_add(flags, joined);
    }
    return text_is_complete(options);
}

// The user's own options stand in for the host's where those are not known. Folders to search always help.
static void add_user_flags(const Builds *builds, GPtrArray *flags, bool is_exact) {
    int position = 0;
    for (const char *const *flag = builds->options->kernel_flags; flag && *flag; flag++)
        if (!is_exact || g_str_has_prefix(*flag, "-I"))
            g_ptr_array_insert(flags, position++, (char *)*flag);
}

static const Source *source_of_text(Arena *arena, const Text *text, const Source *host) {
    const Source *file = text_whole_source(text);
    if (file || !g_utf8_validate_len(text->bytes, text->length, NULL))
        return file;

    // Its includes are looked for beside the last file that gave it text, as a prelude comes first.
    const Source *origin = host;
    for (uint32_t i = 0; i < text->piece_count; i++)
        if (text->pieces[i].origin.source && text->pieces[i].origin.source != host)
            origin = text->pieces[i].origin.source;
    Source *source = source_from_text(arena, origin ? origin->path : "program", text->bytes, text->length);
    if (text->piece_count > 0)
        source->pieces = arena_copy(arena, text->pieces, text->piece_count, sizeof(SourcePiece));
    source->piece_count = text->piece_count;
    return source;
}

static Build *compile(Builds *builds, const Text *text, const Text *options, const Source *host) {
    Build *build = ARENA_NEW(builds->arena, Build);
    GPtrArray *flags = arena_ptr_array(builds->arena);
    build->is_exact = add_host_flags(builds, flags, options, host);
    add_user_flags(builds, flags, build->is_exact);
    g_ptr_array_add(flags, NULL);
    build->flags = (const char *const *)flags->pdata;
    build->is_file = text_whole_source(text);
    build->source = source_of_text(builds->arena, text, host);

    // Why a kernel does not compile is for its own check to say.
    const FrontendOptions frontend = {.flags = build->flags};
    if (build->source)
        build->unit = frontend_load(builds->arena, build->source, LANGUAGE_OPENCL, &frontend, NULL);
    return build;
}

static char *digest(const Text *text, const Text *options) {
    const Source *file = text_whole_source(text);
    g_autofree char *sum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->bytes, (gssize)text->length);
    return g_strjoin("\n", sum, file ? file->path : "", options ? options->bytes : TEXT_HOLE, NULL);
}

static const Build *compile_once(Builds *builds, const Text *text, const Text *options, const Source *host) {
    g_autofree char *key = digest(text, options);
    Build *build = g_hash_table_lookup(builds->by_content, key);
    if (!build) {
        build = compile(builds, text, options, host);
        g_hash_table_insert(builds->by_content, arena_strdup(builds->arena, key), build);
    }
    return build;
}

const Build *builds_compile(Builds *builds, const Text *source, const Text *options, const Source *host) {
    const Build *build = compile_once(builds, source, options, host);
    if (!g_ptr_array_find(builds->from_hosts, build, NULL)) {
        g_ptr_array_add(builds->from_hosts, (Build *)build);
        g_hash_table_remove_all(builds->searches);
    }
    return build;
}

const GPtrArray *builds_all(const Builds *builds) {
    return builds->from_hosts;
}

static const Function *find_kernel(const Unit *unit, const char *name) {
    for (unsigned i = 0; unit && i < unit->kernels->len; i++) {
        const Function *kernel = unit->kernels->pdata[i];
        if (g_str_equal(kernel->name, name))
            return kernel;
    }
    return NULL;
}

const Signature *builds_signature(Builds *builds, const Build *build, const char *name) {
    const Function *kernel = find_kernel(build->unit, name);
    if (!kernel)
        return NULL;
    Signature *signature = g_hash_table_lookup(builds->signatures, kernel);
    if (!signature) {
        signature = ARENA_NEW(builds->arena, Signature);
        *signature = (Signature){
            .kernel = kernel,
            .build = build,
            .is_firm = firm_parameters(builds->arena, build->unit, kernel, build->is_exact),
        };
        g_hash_table_insert(builds->signatures, (Function *)kernel, signature);
    }
    return signature;
}

static const GPtrArray *project_files(Builds *builds) {
    if (builds->files)
        return builds->files;
    builds->files = arena_ptr_array(builds->arena);
    for (const char *const *path = host_kernel_files(builds->options); *path; path++) {
        Source *file = source_load(builds->arena, *path, NULL);
        if (file)
            g_ptr_array_add(builds->files, file);
    }
    return builds->files;
}

static gboolean have_same_text(const void *source, const void *text) {
    return g_str_equal(((const Source *)source)->text, text);
}

void builds_offer(Builds *builds, const Text *source, const Source *host) {
    if (g_ptr_array_find_with_equal_func(builds->offered, source->bytes, have_same_text, NULL))
        return;
    const Source *offered = source_of_text(builds->arena, source, host);
    if (offered)
        g_ptr_array_add(builds->offered, (Source *)offered);
    g_hash_table_remove_all(builds->searches);
}

static void add_signature(Builds *builds, GPtrArray *found, const Build *build, const char *name) {
    const Signature *signature = builds_signature(builds, build, name);
    if (signature && !g_ptr_array_find(found, signature, NULL))
        g_ptr_array_add(found, (Signature *)signature);
}

// False if a file may define the kernel under options that are not known, so that the search is not complete.
static bool search(Builds *builds, const GPtrArray *files, const char *name, GPtrArray *found) {
    for (unsigned i = 0; i < files->len; i++) {
        const Source *file = files->pdata[i];
        if (count_declarations(file, name) == 0)
            continue;
        const Build *build = compile_once(builds, text_of_source(builds->arena, file), NULL, NULL);
        if (!find_kernel(build->unit, name))
            return false;
        add_signature(builds, found, build, name);
    }
    return true;
}

const GPtrArray *builds_search(Builds *builds, const char *name) {
    GPtrArray *found = g_hash_table_lookup(builds->searches, name);
    if (found)
        return found;
    found = arena_ptr_array(builds->arena);
    for (unsigned i = 0; i < builds->from_hosts->len; i++)
        add_signature(builds, found, builds->from_hosts->pdata[i], name);
    // That one program has a kernel of this name does not show that another has the same one.
    const unsigned built = found->len;
    const bool is_complete =
        search(builds, project_files(builds), name, found) && search(builds, builds->offered, name, found);
    if (!is_complete || found->len == built)
        g_ptr_array_set_size(found, 0);
    g_hash_table_insert(builds->searches, arena_strdup(builds->arena, name), found);
    return found;
}
