// An entry of a config's `wrappers`, held against the table of the API.
#include "analyzer/core/spelling.h"
#include "analyzer/host/api.h"
#include "cli/config/config.h"

enum { MAX_WRAPPER_POSITION = 255 };

static bool read_function(Yaml *yaml, const YamlNode *node, void *wrapper) {
    return (((HostWrapper *)wrapper)->function = yaml_read_text(yaml, node, "a function's name")) != NULL;
}

static bool read_api_call(Yaml *yaml, const YamlNode *node, void *wrapper) {
    const char *name = yaml_read_text(yaml, node, "a function of the OpenCL API");
    ((HostWrapper *)wrapper)->as = name;
    if (!name || api_find(name))
        return name != NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    size_t count = 0;
    for (const ApiCall *call = api_all(&count); count--; call++)
        g_ptr_array_add(names, (void *)call->name);
    const char *nearest = spelling_nearest(name, (const char *const *)names->pdata);
    return nearest ? yaml_fail(yaml, node, "unknown OpenCL function '%s'; did you mean '%s'?", name, nearest)
                   : yaml_fail(yaml, node, "unknown OpenCL function '%s'", name);
}

static bool read_position(Yaml *yaml, const YamlNode *node, void *positions) {
    const char *text = yaml_read_text(yaml, node, "a position");
    guint64 number = 0;
    if (!text)
        return false;
    if (!g_ascii_string_to_unsigned(text, 10, 0, MAX_WRAPPER_POSITION, &number, NULL))
        return yaml_fail(yaml, node, "expected a position, counted from 1, not '%s'", text);
    g_array_append_vals(positions, &(unsigned){(unsigned)number}, 1);
    return true;
}

static bool read_arguments(Yaml *yaml, const YamlNode *node, void *data) {
    HostWrapper *wrapper = data;
    GArray *positions = arena_array(yaml_arena(yaml), sizeof(unsigned));
    if (!yaml_read_list(yaml, node, read_position, positions))
        return false;
    wrapper->arguments = (const unsigned *)positions->data;
    wrapper->argument_count = positions->len;
    const unsigned most = api_param_count(api_find(wrapper->as));
    return positions->len <= most ||
           yaml_fail(yaml, node, "%s takes %u arguments, not %u", wrapper->as, most, positions->len);
}

bool config_read_wrapper(Yaml *yaml, const YamlNode *node, void *wrappers) {
    static const YamlKey keys[] = {
        {"function", read_function, true},
        {"as", read_api_call, true},
        {"arguments", read_arguments, true},
        {0},
    };
    HostWrapper wrapper = {0};
    if (!yaml_read_mapping(yaml, node, keys, &wrapper))
        return false;
    g_array_append_val(wrappers, wrapper);
    return true;
}
