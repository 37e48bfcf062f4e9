#include "cli/config/settings.h"

#include "cli/config/config.h"
#include "cli/project/project.h"

#include <string.h>

struct Settings {
    Arena *arena;
    const Options *options;
    Report *report;
    GHashTable *configs;  // From an absolute folder to the Config that holds there, or to NULL.
    GHashTable *variants; // From a path to what settings_variants gave.
};

// Stands for one that could not be read.
static const Config broken;

static const Config *load(Settings *settings, const char *path) {
    g_autoptr(GError) error = NULL;
    const Config *config = config_load(settings->arena, path, &error);
    if (config)
        return config;
    g_autofree char *shown = source_display_path(path);
    report_add_failure(settings->report, shown, error->message);
    return &broken;
}

// With `--config`, the walk ends at the root, which holds that one.
static const Config *config_of_folder(Settings *settings, const char *folder) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(settings->configs, folder, NULL, &known))
        return known;
    g_autofree char *path = g_build_filename(folder, CONFIG_NAME, NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    const Config *config = NULL;
    if (!settings->options->config &&
        (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
        config = load(settings, path);
    else if (!g_str_equal(parent, folder))
        config = config_of_folder(settings, parent);
    g_hash_table_insert(settings->configs, arena_strdup(settings->arena, folder), (Config *)config);
    return config;
}

static const Config *config_of(Settings *settings, const char *path) {
    g_autofree char *absolute = project_absolute_path(path);
    g_autofree char *folder = g_path_get_dirname(absolute);
    return config_of_folder(settings, folder);
}

Settings *settings_new(Arena *arena, const Options *options, Report *report) {
    Settings *settings = ARENA_NEW(arena, Settings);
    *settings = (Settings){
        .arena = arena,
        .options = options,
        .report = report,
        .configs = arena_hash_table(arena, g_str_hash, g_str_equal),
        .variants = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    if (options->config)
        g_hash_table_insert(settings->configs, (char *)"/", (Config *)load(settings, options->config));
    return settings;
}

const char *settings_excluder(Settings *settings, const char *path) {
    const Config *config = *path ? config_of(settings, path) : NULL;
    return config && config != &broken && config_matches(config, config->excludes, path) ? config->path
                                                                                         : NULL;
}

// Whether `later` defines or undefines the same macro as `flag`, or like it gives the version.
static gboolean is_overridden_by(const void *later, const void *flag) {
    const char *a = later, *b = flag;
    if (g_str_has_prefix(a, "-cl-std="))
        return g_str_has_prefix(b, "-cl-std=");
    const size_t length = strcspn(a, "=(");
    return (g_str_has_prefix(a, "-D") || g_str_has_prefix(a, "-U")) &&
           (g_str_has_prefix(b, "-D") || g_str_has_prefix(b, "-U")) && strcspn(b, "=(") == length &&
           strncmp(a + 2, b + 2, length - 2) == 0;
}

// The stronger's folders are searched first, and its other flags come last.
static GPtrArray *lay_over(Arena *arena, GPtrArray *stronger, const GPtrArray *weaker) {
    GPtrArray *flags =
        arena_own(arena, g_ptr_array_new_null_terminated(1, NULL, TRUE), (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < weaker->len; i++)
        if (!g_ptr_array_find_with_equal_func(stronger, weaker->pdata[i], is_overridden_by, NULL))
            g_ptr_array_add(flags, weaker->pdata[i]);
    int folders = 0;
    for (unsigned i = 0; i < stronger->len; i++)
        g_ptr_array_insert(flags, g_str_has_prefix(stronger->pdata[i], "-I") ? folders++ : -1,
                           stronger->pdata[i]);
    return flags;
}

static void add_weaker_flags(Arena *arena, Options *options, const Options *weaker) {
    options->kernel_flags = lay_over(arena, options->kernel_flags, weaker->kernel_flags);
    options->host_flags = lay_over(arena, options->host_flags, weaker->host_flags);
}

// `variant` may be NULL. Of two directives the later wins, and of two sections.
static Options *combine(const Settings *settings, const Config *config, const GPtrArray *sections,
                        const Options *variant) {
    Arena *arena = settings->arena;
    Options *options = arena_copy(arena, settings->options, 1, sizeof(Options));
    options->selection.base = &config->selection;
    options->wrappers = config->wrappers;
    options->is_variant = variant != NULL;
    options->directives = arena_own(arena, g_array_copy(options->directives), (GDestroyNotify)g_array_unref);
    if (variant)
        add_weaker_flags(arena, options, variant);
    for (unsigned i = sections->len; i-- > 0;) {
        const ConfigSection *section = sections->pdata[i];
        if (section->flags)
            add_weaker_flags(arena, options, section->flags);
        if (section->local_size.text)
            g_array_prepend_vals(options->directives, &section->local_size, 1);
    }
    return options;
}

static void list_variants(const Settings *settings, const Config *config, const char *path, GPtrArray *list) {
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    const GPtrArray *variants = NULL;
    for (unsigned i = 0; i < config->sections->len; i++) {
        ConfigSection *section = config->sections->pdata[i];
        if (!config_matches(config, section->patterns, path))
            continue;
        g_ptr_array_add(sections, section);
        variants = section->variants->len > 0 ? section->variants : variants;
    }
    for (unsigned i = 0; i < (variants ? variants->len : 1); i++)
        g_ptr_array_add(list, combine(settings, config, sections, variants ? variants->pdata[i] : NULL));
}

const GPtrArray *settings_variants(Settings *settings, const char *path) {
    GPtrArray *list = g_hash_table_lookup(settings->variants, path);
    if (list)
        return list;
    list = arena_ptr_array(settings->arena);
    const Config *config = config_of(settings, path);
    if (!config)
        g_ptr_array_add(list, (Options *)settings->options);
    else if (config != &broken)
        list_variants(settings, config, path, list);
    g_hash_table_insert(settings->variants, arena_strdup(settings->arena, path), list);
    return list;
}

const Options *settings_options(Settings *settings, const char *path) {
    const GPtrArray *variants = settings_variants(settings, path);
    return variants->len > 0 ? variants->pdata[0] : settings->options;
}
