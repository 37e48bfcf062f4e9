#include "cli/config/settings.h"

#include "cli/config/config.h"
#include "cli/project/project.h"

#include <string.h>

struct Settings {
    Arena *arena;
    const Options *options;
    Report *report;
    GHashTable *configs;    // From an absolute folder to the Config that holds there, or to NULL.
    GPtrArray *loaded;      // Of Config.
    const char *fixed_path; // Under `exec`, one in the working directory, whose config holds for all.
    GHashTable *variants;   // From a path to what settings_variants gave.
};

// Stands for one that could not be read.
static const Config broken;

static const Config *load(Settings *settings, const char *path) {
    g_autoptr(GError) error = NULL;
    const Config *config = config_load(settings->arena, path, &error);
    if (config) {
        g_ptr_array_add(settings->loaded, (Config *)config);
        return config;
    }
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
    g_autofree char *absolute = project_absolute_path(settings->fixed_path ? settings->fixed_path : path);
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
        .loaded = arena_ptr_array(arena),
        .fixed_path = options->command == COMMAND_EXEC ? CONFIG_NAME : NULL,
        .variants = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    if (options->config)
        g_hash_table_insert(settings->configs, (char *)"/", (Config *)load(settings, options->config));
    return settings;
}

const GPtrArray *settings_configs(const Settings *settings) {
    return settings->loaded;
}

const char *settings_excluder(Settings *settings, const char *path) {
    const Config *config = *path ? config_of(settings, path) : NULL;
    return config && config != &broken && config_excludes(config, path) ? config->path : NULL;
}

// What a flag settles, so that a weaker one cannot: a macro's name, or the version. NULL for other flags.
static char *subject_of(const char *flag) {
    if (g_str_has_prefix(flag, "-cl-std="))
        return g_strdup("-cl-std=");
    const bool is_macro = g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U");
    return is_macro ? g_strndup(flag + 2, strcspn(flag + 2, "=(")) : NULL;
}

// Sorts one list of flags into `folders` and `others`, less those whose subject is in `settled`, which grows.
static void take_layer(const GPtrArray *layer, GHashTable *settled, GPtrArray *folders, GQueue *others) {
    for (unsigned i = 0; i < layer->len; i++)
        if (g_str_has_prefix(layer->pdata[i], "-I"))
            g_ptr_array_add(folders, layer->pdata[i]);
    for (unsigned i = layer->len; i-- > 0;) {
        g_autofree char *subject = subject_of(layer->pdata[i]);
        if (!g_str_has_prefix(layer->pdata[i], "-I") && !(subject && g_hash_table_contains(settled, subject)))
            g_queue_push_head(others, layer->pdata[i]);
    }
    for (unsigned i = 0; i < layer->len; i++) {
        char *subject = subject_of(layer->pdata[i]);
        if (subject)
            g_hash_table_add(settled, subject);
    }
}

// `layers` has Options, the strongest first. Its folders are searched first, and its other flags come last.
static GPtrArray *merge_flags(Arena *arena, const GPtrArray *layers, bool is_for_hosts) {
    GPtrArray *flags = options_new_flag_list(arena);
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GQueue others = G_QUEUE_INIT;
    for (unsigned i = 0; i < layers->len; i++) {
        const Options *layer = layers->pdata[i];
        take_layer(is_for_hosts ? layer->host_flags : layer->kernel_flags, settled, flags, &others);
    }
    while (!g_queue_is_empty(&others))
        g_ptr_array_add(flags, g_queue_pop_head(&others));
    return flags;
}

// Of two directives the later wins, so the command line's come last.
static GArray *merge_directives(Arena *arena, const Config *config, const char *path,
                                const GPtrArray *sections, const GArray *from_flags) {
    GArray *directives = arena_array(arena, sizeof(FlagDirective));
    for (unsigned i = 0; i < sections->len; i++) {
        const ConfigSection *section = sections->pdata[i];
        if (section->local_size.text)
            g_array_append_val(directives, section->local_size);
    }
    config_add_kernel_directives(config, path, directives);
    return g_array_append_vals(directives, from_flags->data, from_flags->len);
}

static GPtrArray *choose_targets(const Config *config, const GPtrArray *sections, GPtrArray *from_flags) {
    GPtrArray *targets = from_flags;
    for (unsigned i = sections->len; targets->len == 0 && i-- > 0;)
        targets = ((const ConfigSection *)sections->pdata[i])->targets;
    return targets->len > 0 ? targets : config->targets;
}

// `variant` may be NULL. It wins over the sections, and of two sections the later does.
static Options *combine(const Settings *settings, const Config *config, const char *path,
                        const GPtrArray *sections, const Options *variant) {
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    g_ptr_array_add(layers, (Options *)settings->options);
    if (variant)
        g_ptr_array_add(layers, (Options *)variant);
    for (unsigned i = sections->len; i-- > 0;) {
        const ConfigSection *section = sections->pdata[i];
        if (section->flags)
            g_ptr_array_add(layers, (Options *)section->flags);
    }

    Arena *arena = settings->arena;
    Options *options = arena_copy(arena, settings->options, 1, sizeof(Options));
    options->selection.base = &config->selection;
    options->wrappers = config->wrappers;
    options->severities = config->severities;
    options->skips_inference |= config->skips_inference && !options->lists_builds;
    options->is_variant = variant != NULL;
    options->targets = choose_targets(config, sections, options->targets);
    options->kernel_flags = merge_flags(arena, layers, false);
    options->host_flags = merge_flags(arena, layers, true);
    options->directives = merge_directives(arena, config, path, sections, options->directives);
    return options;
}

static void list_variants(const Settings *settings, const Config *config, const char *path, GPtrArray *list) {
    g_autoptr(GPtrArray) sections = config_sections_for(config, path);
    const GPtrArray *variants = NULL;
    for (unsigned i = 0; i < sections->len; i++) {
        const ConfigSection *section = sections->pdata[i];
        variants = section->variants->len > 0 ? section->variants : variants;
    }
    for (unsigned i = 0; i < (variants ? variants->len : 1); i++)
        g_ptr_array_add(list,
                        combine(settings, config, path, sections, variants ? variants->pdata[i] : NULL));
}

const GPtrArray *settings_variants(Settings *settings, const char *path) {
    GPtrArray *list = g_hash_table_lookup(settings->variants, path);
    if (list)
        return list;
    list = arena_ptr_array(settings->arena);
    const Config *config = *path || settings->fixed_path ? config_of(settings, path) : NULL;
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
