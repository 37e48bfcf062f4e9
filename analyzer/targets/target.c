#include "analyzer/targets/target.h"

#include "analyzer/core/error.h"
#include "analyzer/core/source.h"

#include <jansson.h>
#include <string.h>

enum { MAX_DECLARED_SUB_GROUP_SIZE = 1024 };

static const char generic_json[] = {
#include "analyzer/targets/data/generic.json.inc"
    0};
static const char amd_json[] = {
#include "analyzer/targets/data/amd.json.inc"
    0};
static const char adreno_json[] = {
#include "analyzer/targets/data/adreno.json.inc"
    0};
static const char intel_json[] = {
#include "analyzer/targets/data/intel.json.inc"
    0};
static const char intel_fpga_json[] = {
#include "analyzer/targets/data/intel-fpga.json.inc"
    0};
static const char mali_json[] = {
#include "analyzer/targets/data/mali.json.inc"
    0};
static const char nvidia_json[] = {
#include "analyzer/targets/data/nvidia.json.inc"
    0};

static Arena *lasting_arena(void) {
    static Arena *arena;
    return arena ? arena : (arena = arena_new());
}

// ---- Reading

static bool is_list_of(const json_t *list, json_type type) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_typeof(json_array_get(list, i)) != type)
            return false;
    return !list || json_is_array(list);
}

static bool matches_one_of(const json_t *patterns, const char *name) {
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        const size_t fixed = strcspn(pattern, "*");
        if (strncmp(pattern, name, fixed) == 0 &&
            (pattern[fixed] ? g_pattern_match_simple(pattern, name) : !name[fixed]))
            return true;
    }
    return false;
}

// Gives the key that is missing or wrong, or NULL.
static const char *read_target(Arena *arena, const json_t *object, Target *target) {
    const json_t *extensions = json_object_get(object, "extensions"),
                 *macros = json_object_get(object, "macros"),
                 *sizes = json_object_get(object, "sub_group_sizes"),
                 *dialect = json_object_get(object, "dialect");
    const char *name = json_string_value(json_object_get(object, "name")),
               *description = json_string_value(json_object_get(object, "description")),
               *constraints = json_string_value(json_object_get(object, "asm_constraints"));
    if (!name || !*name)
        return "name";
    if (!extensions || !is_list_of(extensions, JSON_STRING))
        return "extensions";
    if (!is_list_of(macros, JSON_STRING))
        return "macros";
    if (!is_list_of(dialect, JSON_STRING))
        return "dialect";
    if (!is_list_of(sizes, JSON_INTEGER))
        return "sub_group_sizes";
    *target = (Target){
        .name = arena_strdup(arena, name),
        .description = arena_strdup(arena, description ? description : ""),
        .flag = arena_printf(arena, TARGET_FLAG "%s", name),
        .digest = "",
        .macros = arena_ptr_array(arena),
        .extensions = arena_ptr_array(arena),
        .asm_constraints = arena_strdup(arena, constraints ? constraints : ""),
        .has_asm_keyword = matches_one_of(dialect, "asm"),
        .has_sub_groups_without_pragma = matches_one_of(dialect, "sub-groups-without-pragma"),
    };
    for (unsigned i = 0; i < extensions_all()->len; i++)
        if (matches_one_of(extensions, ((const KnownExtension *)extensions_all()->pdata[i])->name))
            g_ptr_array_add(target->extensions, extensions_all()->pdata[i]);
    for (size_t i = 0; i < json_array_size(macros); i++) {
        const char *macro = json_string_value(json_array_get(macros, i));
        if (!g_ascii_isalpha(*macro) && *macro != '_')
            return "macros";
        g_ptr_array_add(target->macros, arena_strdup(arena, macro));
    }
    bool are_usual = true;
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const json_int_t size = json_integer_value(json_array_get(sizes, i));
        if (size < 1)
            return "sub_group_sizes";
        are_usual &= size <= MAX_DECLARED_SUB_GROUP_SIZE && (size & (size - 1)) == 0;
        target->sub_group_sizes = are_usual ? target->sub_group_sizes | (uint32_t)size : 0;
    }
    const struct {
        const char *key;
        uint64_t *value;
    } limits[] = {{"max_group_size", &target->limits.work_group_size},
                  {"local_memory_bytes", &target->limits.local_memory_bytes},
                  {"constant_buffer_bytes", &target->limits.constant_buffer_bytes},
                  {"parameter_bytes", &target->limits.parameter_bytes}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        const json_t *limit = json_object_get(object, limits[i].key);
        if (limit && (!json_is_integer(limit) || json_integer_value(limit) < 0))
            return limits[i].key;
        *limits[i].value = (uint64_t)json_integer_value(limit);
    }
    return NULL;
}

const GPtrArray *targets_all(void) {
    static const char *const texts[] = {generic_json,    amd_json,  adreno_json, intel_json,
                                        intel_fpga_json, mali_json, nvidia_json};
    static GPtrArray *all;
    if (all)
        return all;
    all = arena_ptr_array(lasting_arena());
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        json_auto_t *object = json_loads(texts[i], 0, NULL);
        Target *target = ARENA_NEW(lasting_arena(), Target);
        if (read_target(lasting_arena(), object, target))
            g_assert_not_reached();
        g_ptr_array_add(all, target);
    }
    return all;
}

const Target *target_generic(void) {
    return targets_all()->pdata[0];
}

// A driver lists no macros and no dialect, so a device has those of the vendor whose extensions it has.
static void add_vendors_dialect(Target *device) {
    for (unsigned i = 1; i < targets_all()->len; i++) {
        const Target *vendor = targets_all()->pdata[i];
        bool is_vendor = false;
        for (unsigned j = 0; j < device->extensions->len; j++)
            is_vendor |= g_ptr_array_find(vendor->extensions, device->extensions->pdata[j], NULL) &&
                         !g_ptr_array_find(target_generic()->extensions, device->extensions->pdata[j], NULL);
        if (!is_vendor)
            continue;
        g_ptr_array_extend(device->macros, vendor->macros, NULL, NULL);
        for (unsigned j = 0; j < vendor->extensions->len; j++)
            if (((const KnownExtension *)vendor->extensions->pdata[j])->macros->len == 0)
                g_ptr_array_add(device->extensions, vendor->extensions->pdata[j]);
        device->asm_constraints =
            *device->asm_constraints ? device->asm_constraints : vendor->asm_constraints;
        device->has_asm_keyword |= vendor->has_asm_keyword;
        device->has_sub_groups_without_pragma |= vendor->has_sub_groups_without_pragma;
    }
}

static const GPtrArray *refuse_file(const char *path, const char *why, GError **error) {
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT,
                "%s: %s; write it with 'clcheck devices --format json'", path, why);
    return NULL;
}

// Of Target. A file is read once.
static const GPtrArray *devices_in(const char *path, GError **error) {
    static GHashTable *by_path;
    Arena *arena = lasting_arena();
    by_path = by_path ? by_path : arena_hash_table(arena, g_str_hash, g_str_equal);
    if (g_hash_table_contains(by_path, path))
        return g_hash_table_lookup(by_path, path);
    const Source *source = source_load(arena, path, error);
    if (!source)
        return NULL;
    json_error_t problem;
    json_auto_t *root = json_loadb(source->text, source->length, 0, &problem);
    if (!root)
        return refuse_file(path, arena_printf(arena, "line %d is not JSON: %s", problem.line, problem.text),
                           error);
    const json_t *list = json_is_array(root) ? root : json_object_get(root, "devices");
    if (json_array_size(list) == 0)
        return refuse_file(path, "it lists no devices", error);
    GPtrArray *devices = arena_ptr_array(arena);
    for (size_t i = 0; i < json_array_size(list); i++) {
        Target *device = ARENA_NEW(arena, Target);
        const char *key = read_target(arena, json_array_get(list, i), device);
        if (key)
            return refuse_file(path, arena_printf(arena, "'%s' of device %zu is missing or wrong", key, i),
                               error);
        device->flag = arena_printf(arena, TARGET_FLAG "%s#%zu", path, i);
        device->digest =
            arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_MD5, source->text, -1), g_free);
        add_vendors_dialect(device);
        g_ptr_array_add(devices, device);
    }
    g_hash_table_insert(by_path, arena_strdup(arena, path), devices);
    return devices;
}

// ---- Names and flags

static Target *built_in_named(const char *name) {
    for (unsigned i = 0; i < targets_all()->len; i++)
        if (g_str_equal(((const Target *)targets_all()->pdata[i])->name, name))
            return targets_all()->pdata[i];
    return NULL;
}

static bool refuse_name(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < targets_all()->len; i++)
        g_string_append_printf(names, "%s, ", ((const Target *)targets_all()->pdata[i])->name);
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_USAGE, "expected %sor a file of devices, not '%s'",
                names->str, name);
    return false;
}

static void add_once(GPtrArray *targets, Target *target) {
    if (!g_ptr_array_find(targets, target, NULL))
        g_ptr_array_add(targets, target);
}

bool targets_add_named(GPtrArray *targets, const char *name, GError **error) {
    // The command that repeats a finding names one device of a file, as its flag does.
    g_autofree char *flag = g_strconcat(TARGET_FLAG, name, NULL);
    if (target_of_flag(flag, NULL)) {
        add_once(targets, (Target *)target_of_flag(flag, NULL));
        return true;
    }
    if (!strpbrk(name, "./") && !g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return refuse_name(name, error);
    const GPtrArray *devices = devices_in(name, error);
    for (unsigned i = 0; devices && i < devices->len; i++)
        add_once(targets, devices->pdata[i]);
    return devices != NULL;
}

const Target *target_of_flag(const char *flag, GError **error) {
    const char *name = flag + strlen(TARGET_FLAG), *mark = strrchr(name, '#');
    if (built_in_named(name))
        return built_in_named(name);
    g_autofree char *path = mark ? g_strndup(name, mark - name) : NULL;
    const GPtrArray *devices = path ? devices_in(path, NULL) : NULL;
    for (unsigned i = 0; devices && i < devices->len; i++)
        if (g_str_equal(((const Target *)devices->pdata[i])->flag, flag))
            return devices->pdata[i];
    refuse_name(name, error);
    return NULL;
}

const Target *target_in_flags(const char *const *flags) {
    const Target *target = NULL;
    for (; flags && *flags; flags++)
        if (g_str_has_prefix(*flags, TARGET_FLAG))
            target = target_of_flag(*flags, NULL);
    return target;
}

const char *const *flags_with_target(Arena *arena, const char *const *flags, const Target *target) {
    const char **changed = ARENA_ARRAY(arena, const char *, (flags ? g_strv_length((char **)flags) : 0) + 2),
               **end = changed;
    for (; flags && *flags; flags++)
        if (!g_str_has_prefix(*flags, TARGET_FLAG))
            *end++ = *flags;
    *end = target ? target->flag : NULL;
    return changed;
}

// ---- Macros

bool target_has_extension(const Target *target, const char *name) {
    for (unsigned i = 0; i < target->extensions->len; i++)
        if (g_str_equal(((const KnownExtension *)target->extensions->pdata[i])->name, name))
            return true;
    return false;
}

static GHashTable *macro_names(const Target *target) {
    static GHashTable *by_target;
    Arena *arena = lasting_arena();
    by_target = by_target ? by_target : arena_hash_table(arena, NULL, NULL);
    GHashTable *names = g_hash_table_lookup(by_target, target);
    if (names)
        return names;
    g_hash_table_insert(by_target, (Target *)target,
                        names = arena_hash_table(arena, g_str_hash, g_str_equal));
    for (unsigned i = 0; i < target->macros->len; i++)
        g_hash_table_add(
            names, arena_strndup(arena, target->macros->pdata[i], strcspn(target->macros->pdata[i], "=")));
    for (unsigned i = 0; i < target->extensions->len; i++) {
        const GPtrArray *macros = ((const KnownExtension *)target->extensions->pdata[i])->macros;
        for (unsigned j = 0; j < macros->len; j++)
            g_hash_table_add(names, macros->pdata[j]);
    }
    return names;
}

bool target_defines(const Target *target, const char *name) {
    return g_hash_table_contains(macro_names(target), name);
}

bool targets_own_macro(const char *name) {
    for (unsigned i = 0; i < targets_all()->len; i++)
        if (target_defines(targets_all()->pdata[i], name))
            return true;
    return false;
}
