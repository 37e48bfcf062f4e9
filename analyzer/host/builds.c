#include "analyzer/host/builds.h"

#include "analyzer/frontend/frontend.h"
#include "analyzer/host/firmness.h"
#include "analyzer/host/openness.h"

#include <string.h>

// Each build costs a parse, and then an analysis. A running program pays more than that for it, and has no
// limit.
enum { MAX_BUILDS = 128, MAX_BUILT_BYTES = SOURCE_MAX_BYTES };

struct Builds {
    Arena *arena;
    const HostOptions *options;
    GHashTable *by_content; // From a digest of source and options to Build.
    GPtrArray *from_hosts;  // Of Build.
    GPtrArray *files;       // Of Source: the project's kernel files; NULL until they are needed.
    GPtrArray *offered;     // Of Source.
    GHashTable *signatures; // From Function to Signature.
    GHashTable *searches;   // From a name to what builds_search gave.
    size_t built_bytes;
    Build *left_out; // Stands for all that there was no room for; NULL until then.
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

// What an option with a hole in it leaves open.
static const char *unknown_of(Arena *arena, const char *flag) {
    const size_t name_end = strcspn(flag, "=(" TEXT_HOLE);
    if (g_str_has_prefix(flag, "-D") && flag[name_end] != TEXT_HOLE[0])
        return arena_strndup(arena, flag + 2, name_end - 2);
    return g_str_has_prefix(flag, "-I") ? UNKNOWN_FOLDER : UNKNOWN_ANYTHING;
}

// The others, such as -w, -Werror and -g, only steer the compiler.
static bool changes_meaning(const char *flag) {
    static const char *const options[] = {"-cl-fast-relaxed-math", "-cl-finite-math-only",
                                          "-cl-single-precision-constant", NULL};
    return ((g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U")) && flag[2]) ||
           g_str_has_prefix(flag, "-cl-std=") || g_strv_contains(options, flag);
}

static void add_host_flags(Builds *builds, GPtrArray *flags, GPtrArray *unknowns, const Text *options,
                           const Source *host) {
    if (options && options->bytes[strspn(options->bytes, " \t\r\n")] == '\0')
        return;
    g_auto(GStrv) words = NULL;
    if (!options || !g_shell_parse_argv(options->bytes, NULL, &words, NULL))
        g_ptr_array_add(unknowns, (char *)UNKNOWN_ANYTHING);
    for (char **word = words; word && *word; word++) {
        const char *flag = *word;
        const bool is_separate = strlen(flag) == 2 && flag[0] == '-' && strchr("DUI", flag[1]) && word[1];
        const char *operand = is_separate ? *++word : "";
        char *joined = arena_printf(builds->arena, "%s%s", flag, operand);
        if (strstr(joined, TEXT_HOLE))
            g_ptr_array_add(unknowns, (char *)unknown_of(builds->arena, joined));
        else if (g_str_has_prefix(joined, "-I"))
            add_include_folder(builds, flags, joined + 2, host);
        else if (g_str_equal(joined, "-include"))
            g_ptr_array_add(unknowns,
                            (char *)UNKNOWN_ANYTHING); // A vendor's own option, with its own search.
        else if (changes_meaning(joined))
            g_ptr_array_add(flags, joined);
    }
}

// The user's own options stand in for the host's where those are not known. Folders to search always help.
static void add_user_flags(const char *const *users_flags, GPtrArray *flags, bool is_exact) {
    int position = 0;
    for (const char *const *flag = users_flags; flag && *flag; flag++)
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
    g_autofree char *bytes = g_strdelimit(g_strndup(text->bytes, text->length), TEXT_HOLE, UNKNOWN_TEXT[0]);
    Source *source = source_from_text(arena, origin ? origin->path : "program", bytes, text->length);
    if (text->piece_count > 0)
        source->pieces = arena_copy(arena, text->pieces, text->piece_count, sizeof(SourcePiece));
    source->piece_count = text->piece_count;
    return source;
}

static void find_fixed_kernels(const Builds *builds, Build *build, const char *const *users_flags) {
    Arena *arena = builds->arena;
    build->fixed_kernels = arena_ptr_array(arena);
    if (!build->unit || build->unit->has_errors)
        return;
    GPtrArray *unknowns = arena_ptr_array(arena);
    for (const char *const *unknown = build->unknowns; *unknown; unknown++)
        g_ptr_array_add(unknowns, (char *)*unknown);
    g_ptr_array_add(unknowns, (char *)UNKNOWN_DEVICE);
    g_ptr_array_add(unknowns, NULL);
    const Unit *fixed =
        unit_without_open_parts(arena, build->unit, users_flags, (const char *const *)unknowns->pdata);
    build->fixed_kernels = fixed->kernels;
    build->is_fixed = fixed->functions->len == build->unit->functions->len && fixed->functions->len > 0;
}

static FrontendOptions users_frontend(const HostOptions *options, const Source *source) {
    return source && options->kernel_frontend
               ? options->kernel_frontend(source, options->kernel_frontend_data)
               : (FrontendOptions){0};
}

static Build *compile(Builds *builds, const Text *text, const Text *options, const Source *host) {
    Build *build = ARENA_NEW(builds->arena, Build);
    GPtrArray *flags = arena_ptr_array(builds->arena);
    GPtrArray *unknowns = arena_ptr_array(builds->arena);
    add_host_flags(builds, flags, unknowns, options, host);
    if (!text_is_complete(text))
        g_ptr_array_add(unknowns, (char *)UNKNOWN_TEXT);
    build->is_exact = options && text_is_complete(options) && unknowns->len == 0;
    g_ptr_array_add(unknowns, NULL);
    build->unknowns = (const char *const *)unknowns->pdata;
    build->is_file = text_whole_source(text);
    build->source = source_of_text(builds->arena, text, host);

    const FrontendOptions users = users_frontend(builds->options, build->source);
    add_user_flags(users.flags, flags, build->is_exact);
    g_ptr_array_add(flags, NULL);
    FrontendOptions frontend = users;
    frontend.rehearses = builds->options->is_live;
    frontend.flags = build->flags = (const char *const *)flags->pdata;
    GError *error = NULL;
    if (build->source)
        build->unit = frontend_load(builds->arena, build->source, LANGUAGE_OPENCL, &frontend, &error);
    if (error)
        build->error = arena_own(builds->arena, error, (GDestroyNotify)g_error_free);
    find_fixed_kernels(builds, build, users.flags);
    return build;
}

static char *digest(const Text *text, const Text *options) {
    const Source *file = text_whole_source(text);
    g_autofree char *sum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->bytes, (gssize)text->length);
    return g_strjoin("\n", sum, file ? file->path : "", options ? options->bytes : TEXT_HOLE, NULL);
}

static bool has_room(const Builds *builds) {
    return builds->options->is_live ||
           (g_hash_table_size(builds->by_content) < MAX_BUILDS && builds->built_bytes < MAX_BUILT_BYTES);
}

static const Build *leave_out(Builds *builds) {
    if (!builds->left_out)
        builds->left_out = ARENA_NEW(builds->arena, Build);
    return builds->left_out;
}

bool builds_are_full(const Builds *builds) {
    return builds->left_out;
}

static const Build *compile_once(Builds *builds, const Text *text, const Text *options, const Source *host) {
    g_autofree char *key = digest(text, options);
    Build *build = g_hash_table_lookup(builds->by_content, key);
    if (build)
        return build;
    if (!has_room(builds))
        return leave_out(builds);
    build = compile(builds, text, options, host);
    builds->built_bytes += text->length;
    g_hash_table_insert(builds->by_content, arena_strdup(builds->arena, key), build);
    return build;
}

// With options that are not known. `source` may itself be made of strings.
static const Build *compile_alone(Builds *builds, const Source *source) {
    const Text strings = {source->text, source->length, source->pieces, source->piece_count};
    return compile_once(builds, source->piece_count > 0 ? &strings : text_of_source(builds->arena, source),
                        NULL, NULL);
}

const Build *builds_compile(Builds *builds, const Text *source, const Text *options, const Source *host) {
    const Build *build = compile_once(builds, source, options, host);
    if (build != builds->left_out && !g_ptr_array_find(builds->from_hosts, build, NULL)) {
        g_ptr_array_add(builds->from_hosts, (Build *)build);
        g_hash_table_remove_all(builds->searches);
    }
    return build;
}

static gboolean is_built_from(const void *build, const void *text) {
    const Source *source = ((const Build *)build)->source;
    return source && strstr(source->text, text);
}

const GPtrArray *builds_all(Builds *builds) {
    GPtrArray *all = arena_ptr_array(builds->arena);
    g_ptr_array_extend(all, builds->from_hosts, NULL, NULL);
    for (unsigned i = 0; i < builds->offered->len && !builds_are_full(builds); i++) {
        const Source *source = builds->offered->pdata[i];
        if (source->piece_count > 0 && seems_to_hold_kernel(source->text) &&
            !g_ptr_array_find_with_equal_func(all, source->text, is_built_from, NULL))
            g_ptr_array_add(all, (Build *)compile_alone(builds, source));
    }
    return all;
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
        const bool is_fixed = g_ptr_array_find((GPtrArray *)build->fixed_kernels, kernel, NULL);
        const Firmness firmness = firmness_of(builds->arena, kernel, is_fixed);
        *signature = (Signature){
            .kernel = kernel,
            .build = build,
            .is_firm = firmness.is_firm,
            .is_firm_element = firmness.is_firm_element,
            .has_firm_count = firmness.has_firm_count,
            .is_fixed = is_fixed,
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
    if (builds_are_full(builds) ||
        g_ptr_array_find_with_equal_func(builds->offered, source->bytes, have_same_text, NULL))
        return;
    if (builds->offered->len == MAX_BUILDS) {
        leave_out(builds);
        return;
    }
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
        const Build *build = compile_alone(builds, file);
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
    const bool is_complete = !builds_are_full(builds) && search(builds, project_files(builds), name, found) &&
                             search(builds, builds->offered, name, found);
    if (!is_complete || found->len == built)
        g_ptr_array_set_size(found, 0);
    g_hash_table_insert(builds->searches, arena_strdup(builds->arena, name), found);
    return found;
}
