#include "cli/config/config.h"

#include "analyzer/frontend/directive/directive.h"
#include "cli/options/flags.h"
#include "cli/project/glob.h"

#define CONFIG_VERSION "1"

// Each costs a check of every file that the section matches.
enum { MAX_VARIANTS = 1000 };

static bool read_version(Yaml *yaml, const YamlNode *node, G_GNUC_UNUSED void *config) {
    const char *version = yaml_read_text(yaml, node, "a version");
    return version &&
           (g_str_equal(version, CONFIG_VERSION) ||
            yaml_fail(yaml, node, "this clcheck reads version " CONFIG_VERSION ", not %s", version));
}

// A pattern is the list of its names. As in `.gitignore`, a lone name is looked for at any depth.
static bool read_pattern(Yaml *yaml, const YamlNode *node, void *patterns) {
    const char *text = yaml_read_text(yaml, node, "a pattern, such as \"src/*.cl\"");
    if (!text)
        return false;
    if (*text == '!' || strpbrk(text, "\\{"))
        return yaml_fail(yaml, node,
                         "a pattern has '*', '?', '[...]', '**' and '/', but no '!', '{' or '\\'");
    const char *slash = strchr(text, '/');
    g_autofree char *rooted =
        g_strconcat((slash && slash[1]) || g_str_equal(text, "./") ? "" : "**/", text, "/**", NULL);
    g_auto(GStrv) names = g_strsplit(rooted, "/", -1);
    g_autoptr(GStrvBuilder) pattern = g_strv_builder_new();
    for (char **name = names; *name; name++)
        if (**name && !g_str_equal(*name, "."))
            g_strv_builder_add(pattern, *name);
    g_ptr_array_add(patterns,
                    arena_own(yaml_arena(yaml), g_strv_builder_end(pattern), (GDestroyNotify)g_strfreev));
    return true;
}

static GStrv names_from(const Config *config, const char *path) {
    g_autofree char *relative = project_path_from(config->folder, path);
    return g_strsplit(relative, "/", -1);
}

static bool any_matches(const GPtrArray *patterns, GStrv names) {
    for (unsigned i = 0; i < patterns->len; i++)
        if (glob_matches(patterns->pdata[i], names))
            return true;
    return false;
}

bool config_excludes(const Config *config, const char *path) {
    g_auto(GStrv) names = names_from(config, path);
    return any_matches(config->excludes, names);
}

GPtrArray *config_sections_for(const Config *config, const char *path) {
    g_auto(GStrv) names = names_from(config, path);
    GPtrArray *sections = g_ptr_array_new();
    for (unsigned i = 0; i < config->sections->len; i++)
        if (any_matches(((const ConfigSection *)config->sections->pdata[i])->patterns, names))
            g_ptr_array_add(sections, config->sections->pdata[i]);
    return sections;
}

void config_add_kernel_directives(const Config *config, const char *path, GArray *directives) {
    g_auto(GStrv) names = names_from(config, path);
    for (unsigned i = 0; i < config->kernels->len; i++) {
        const KernelEntry *entry = config->kernels->pdata[i];
        if (entry->patterns->len == 0 || any_matches(entry->patterns, names))
            g_array_append_vals(directives, entry->directives->data, entry->directives->len);
    }
}

static bool read_rules(Yaml *yaml, const YamlNode *node, void *names) {
    const char *list = yaml_read_text(yaml, node, "a rule or a group");
    g_autoptr(GError) error = NULL;
    return list && (selection_add(yaml_arena(yaml), names, list, &error) ||
                    yaml_fail(yaml, node, "%s", error->message));
}

// `-D N=4` is two words, as on a command line. In `-DTYPE=unsigned int` the space belongs to the value.
static GStrv split_words(const char *text) {
    static GRegex *gap;
    if (!gap)
        gap = g_regex_new(
            "(?<!\\S)(-[DUI]|-include)\\s+|(?<!\\s)\\s++(?=-(?:[DUI]|include|cl-|(?:w|g|Werror)(?!\\S)))",
            G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_split(gap, text, 0);
}

bool config_can_hold_flag(const char *flag) {
    g_auto(GStrv) parts = split_words(flag);
    // `-include` is split from the nothing before it, and from its file.
    return g_utf8_validate(flag, -1, NULL) &&
           g_strv_length(parts) == (g_str_has_prefix(flag, "-include ") ? 3 : 1);
}

static bool read_words(Yaml *yaml, const YamlNode *node, void *words) {
    const char *text = yaml_read_text(yaml, node, "a compiler flag, such as -DN=4");
    if (!text)
        return false;
    g_auto(GStrv) parts = split_words(text);
    for (char **part = parts; *part; part++)
        if (**part)
            g_ptr_array_add(words, arena_strdup(yaml_arena(yaml), *part));
    return true;
}

// The result cannot be mistaken for a flag, or for a file of flags.
static const char *beside_config(const Yaml *yaml, const char *path) {
    if (g_path_is_absolute(path))
        return path;
    g_autofree char *folder = g_path_get_dirname(yaml_path(yaml));
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    g_autofree char *shown = source_display_path(joined);
    return arena_printf(yaml_arena(yaml), "%s%s", *shown == '-' || *shown == '@' ? "./" : "", shown);
}

static void rebase_paths(const Yaml *yaml, GPtrArray *flags) {
    for (unsigned i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        if (g_str_has_prefix(flag, "-I")) {
            flags->pdata[i] = arena_printf(yaml_arena(yaml), "-I%s", beside_config(yaml, flag + 2));
        } else if (g_str_equal(flag, "-include")) {
            i++;
            flags->pdata[i] = (char *)beside_config(yaml, flags->pdata[i]);
        }
    }
}

static const Options *read_build_options(Yaml *yaml, const YamlNode *node) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_ptr_array_add(words, (char *)CONFIG_NAME);
    if (!yaml_read_list(yaml, node, read_words, words))
        return NULL;
    g_autoptr(GError) error = NULL;
    const Options *options =
        options_parse_build(yaml_arena(yaml), (int)words->len, (char **)words->pdata, &error);
    if (!options) {
        yaml_fail(yaml, node, "%s", error->message);
        return NULL;
    }
    rebase_paths(yaml, options->kernel_flags);
    rebase_paths(yaml, options->host_flags);
    return options;
}

static bool read_match(Yaml *yaml, const YamlNode *node, void *section) {
    return yaml_read_list(yaml, node, read_pattern, ((ConfigSection *)section)->patterns);
}

static bool read_flags(Yaml *yaml, const YamlNode *node, void *section) {
    return (((ConfigSection *)section)->flags = read_build_options(yaml, node)) != NULL;
}

static bool read_target(Yaml *yaml, const YamlNode *node, void *targets) {
    const char *name = yaml_read_text(yaml, node, "a target, such as intel");
    g_autoptr(GError) error = NULL;
    return name &&
           (targets_add_named(targets, strpbrk(name, "./") ? beside_config(yaml, name) : name, &error) ||
            yaml_fail(yaml, node, "%s", error->message));
}

static bool read_section_targets(Yaml *yaml, const YamlNode *node, void *section) {
    return yaml_read_list(yaml, node, read_target, ((ConfigSection *)section)->targets);
}

static bool read_targets(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, read_target, ((Config *)config)->targets);
}

static bool read_variant(Yaml *yaml, const YamlNode *node, void *variants) {
    if (((const GPtrArray *)variants)->len == MAX_VARIANTS)
        return yaml_fail(yaml, node, "past the limit of %d variants", MAX_VARIANTS);
    const Options *variant = read_build_options(yaml, node);
    g_ptr_array_add(variants, (Options *)variant);
    return variant != NULL;
}

static bool read_variants(Yaml *yaml, const YamlNode *node, void *section) {
    return yaml_read_list(yaml, node, read_variant, ((ConfigSection *)section)->variants);
}

static bool read_size(Yaml *yaml, const YamlNode *node, void *data) {
    GString *text = data;
    const char *size = yaml_read_text(yaml, node, "a size, such as 64");
    if (!size)
        return false;
    if (text->len > 0)
        g_string_append_c(text, ',');
    for (; *size; size++) // In a directive, a space ends the sizes.
        if (*size != ' ')
            g_string_append_c(text, *size);
    return true;
}

static const Flag *flag_of_key(const char *key) {
    size_t count = 0;
    const Flag *flag = flags_all(&count);
    while (!flag_states_launch_fact(flag) || !g_str_equal(flag->name + strlen("--"), key))
        flag++;
    return flag;
}

// Makes the directive that the flag of the present key's name would make of `value`.
static bool make_directive(Yaml *yaml, const YamlNode *node, const char *value, FlagDirective *directive) {
    Arena *arena = yaml_arena(yaml);
    Options options = {.arena = arena, .directives = arena_array(arena, sizeof(FlagDirective))};
    const Flag *flag = flag_of_key(yaml_key(yaml));
    flag->store(&(FlagUse){.flag = flag, .value = value, .options = &options});
    *directive = g_array_index(options.directives, FlagDirective, 0);
    directive->origin = yaml_position(yaml, node);

    const Phrase phrase = {.text = directive->text, .flag = &(FlagDirective){.origin = yaml_key(yaml)}};
    g_autoptr(GError) error = NULL;
    return directives_parse(arena, phrase, arena_ptr_array(arena), &error) ||
           yaml_fail(yaml, node, "%s", error->message);
}

static bool read_sizes(Yaml *yaml, const YamlNode *node, FlagDirective *directive) {
    g_autoptr(GString) sizes = g_string_new(NULL);
    return yaml_read_list(yaml, node, read_size, sizes) && make_directive(yaml, node, sizes->str, directive);
}

static bool read_local_size(Yaml *yaml, const YamlNode *node, void *section) {
    return read_sizes(yaml, node, &((ConfigSection *)section)->local_size);
}

static bool read_section(Yaml *yaml, const YamlNode *node, void *sections) {
    static const YamlKey keys[] = {
        {"match", read_match, true},
        {"flags", read_flags, false},
        {"variants", read_variants, false},
        {"targets", read_section_targets, false},
        {"local-size", read_local_size, false},
        {0},
    };
    ConfigSection *section = ARENA_NEW(yaml_arena(yaml), ConfigSection);
    section->patterns = arena_ptr_array(yaml_arena(yaml));
    section->targets = arena_ptr_array(yaml_arena(yaml));
    section->variants = arena_ptr_array(yaml_arena(yaml));
    g_ptr_array_add(sections, section);
    return yaml_read_mapping(yaml, node, keys, section);
}

static bool read_kernel_name(Yaml *yaml, const YamlNode *node, void *names) {
    const char *name = yaml_read_text(yaml, node, "a pattern of kernels' names, such as \"row_*\"");
    if (!name)
        return false;
    if (!g_regex_match_simple("^(?:[\\w$*?]|\\[[^]]+\\])++\\z", name, 0, 0))
        return yaml_fail(yaml, node,
                         "'%s' can match no kernel's name; a pattern has a name's characters, '*', '?' and "
                         "'[...]', and files go under 'files'",
                         name);
    g_ptr_array_add(names, (char *)name);
    return true;
}

static bool read_kernel_names(Yaml *yaml, const YamlNode *node, void *entry) {
    GPtrArray *names = ((KernelEntry *)entry)->names;
    return yaml_read_list(yaml, node, read_kernel_name, names) &&
           (names->len > 0 || yaml_fail(yaml, node, "expected a pattern of kernels' names, such as \"*\""));
}

static bool read_kernel_files(Yaml *yaml, const YamlNode *node, void *entry) {
    GPtrArray *patterns = ((KernelEntry *)entry)->patterns;
    return yaml_read_list(yaml, node, read_pattern, patterns) &&
           (patterns->len > 0 || yaml_fail(yaml, node, "expected a pattern, such as \"src/*.cl\""));
}

static bool add_fact(KernelEntry *entry, FlagDirective directive) {
    directive.kernels = (const char *const *)entry->names->pdata;
    g_array_append_val(entry->directives, directive);
    return true;
}

static bool read_assumption(Yaml *yaml, const YamlNode *node, void *entry) {
    const char *text = yaml_read_text(yaml, node, "a condition in quotes, such as \"n > 0\"");
    FlagDirective directive;
    return text && make_directive(yaml, node, text, &directive) && add_fact(entry, directive);
}

// A list holds several assumptions, or else the sizes of one directive.
static bool read_fact(Yaml *yaml, const YamlNode *node, void *entry) {
    if (g_str_equal(yaml_key(yaml), "assume"))
        return yaml_read_list(yaml, node, read_assumption, entry);
    FlagDirective directive;
    return read_sizes(yaml, node, &directive) && add_fact(entry, directive);
}

static GArray *new_keys(void) {
    return g_array_new(TRUE, TRUE, sizeof(YamlKey));
}

static void add_key(GArray *keys, YamlKey key) {
    g_array_append_val(keys, key);
}

static bool read_kernel_entry(Yaml *yaml, const YamlNode *node, void *entries) {
    g_autoptr(GArray) keys = new_keys();
    add_key(keys, (YamlKey){"match", read_kernel_names, true});
    add_key(keys, (YamlKey){"files", read_kernel_files, false});
    size_t count = 0;
    for (const Flag *flag = flags_all(&count); count--; flag++)
        if (flag_states_launch_fact(flag))
            add_key(keys, (YamlKey){flag->name + strlen("--"), read_fact, false});

    Arena *arena = yaml_arena(yaml);
    KernelEntry *entry = ARENA_NEW(arena, KernelEntry);
    *entry = (KernelEntry){yaml_position(yaml, node), options_new_flag_list(arena), arena_ptr_array(arena),
                           arena_array(arena, sizeof(FlagDirective))};
    g_ptr_array_add(entries, entry);
    return yaml_read_mapping(yaml, node, (const YamlKey *)keys->data, entry) &&
           (entry->directives->len > 0 ||
            yaml_fail(yaml, node,
                      "this entry states nothing; give it a key such as 'assume' or 'local-size'"));
}

static bool read_kernels(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, read_kernel_entry, ((Config *)config)->kernels);
}

static bool read_severity(Yaml *yaml, const YamlNode *node, void *severities) {
    const char *name = yaml_read_text(yaml, node, "error, warning or note");
    if (!name)
        return false;
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++) {
        if (g_ascii_strcasecmp(name, severity_name(severity)) == 0) {
            g_hash_table_insert(severities, (char *)yaml_key(yaml),
                                arena_copy(yaml_arena(yaml), &severity, 1, sizeof severity));
            return true;
        }
    }
    return yaml_fail(yaml, node, "expected error, warning or note, not '%s'; 'ignore' turns a rule off",
                     name);
}

static bool read_severities(Yaml *yaml, const YamlNode *node, void *config) {
    g_autoptr(GArray) keys = new_keys();
    size_t count = 0;
    const RuleEntry *entries = rules_all(&count);
    for (size_t i = 0; i < count; i++) {
        add_key(keys, (YamlKey){entries[i].rule->id, read_severity, false});
        if (i == 0 || !g_str_equal(entries[i].group, entries[i - 1].group))
            add_key(keys, (YamlKey){entries[i].group, read_severity, false});
    }
    return yaml_read_mapping(yaml, node, (const YamlKey *)keys->data, ((Config *)config)->severities);
}

static bool read_exclude(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, read_pattern, ((Config *)config)->excludes);
}

static bool read_select(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, read_rules, ((Config *)config)->selection.selected);
}

static bool read_ignore(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, read_rules, ((Config *)config)->selection.ignored);
}

static bool read_infer(Yaml *yaml, const YamlNode *node, void *config) {
    const char *value = yaml_read_text(yaml, node, "true or false");
    if (!value)
        return false;
    ((Config *)config)->skips_inference = g_ascii_strcasecmp(value, "false") == 0;
    return ((Config *)config)->skips_inference || g_ascii_strcasecmp(value, "true") == 0 ||
           yaml_fail(yaml, node, "expected true or false, not '%s'", value);
}

static bool read_files(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, read_section, ((Config *)config)->sections);
}

static bool read_wrappers(Yaml *yaml, const YamlNode *node, void *config) {
    return yaml_read_list(yaml, node, config_read_wrapper, ((Config *)config)->wrappers);
}

const Config *config_load(Arena *arena, const char *path, GError **error) {
    static const YamlKey keys[] = {
        {"version", read_version, false},
        {"exclude", read_exclude, false},
        {"select", read_select, false},
        {"ignore", read_ignore, false},
        {"severity", read_severities, false},
        {"infer", read_infer, false},
        {"targets", read_targets, false},
        {"files", read_files, false},
        {"kernels", read_kernels, false},
        {"wrappers", read_wrappers, false},
        {0},
    };
    g_autofree char *absolute = project_absolute_path(path);
    Config *config = ARENA_NEW(arena, Config);
    *config = (Config){
        .path = arena_own(arena, source_display_path(path), g_free),
        .folder = arena_own(arena, g_path_get_dirname(absolute), g_free),
        .excludes = arena_ptr_array(arena),
        .selection = {.selected = arena_ptr_array(arena), .ignored = arena_ptr_array(arena)},
        .targets = arena_ptr_array(arena),
        .sections = arena_ptr_array(arena),
        .kernels = arena_ptr_array(arena),
        .severities = arena_hash_table(arena, g_str_hash, g_str_equal),
        .wrappers = arena_array(arena, sizeof(HostWrapper)),
    };
    return yaml_read_file(arena, path, keys, config, error) ? config : NULL;
}
