#include "cli/config/yaml.h"

#include "analyzer/core/error.h"
#include "analyzer/core/source.h"
#include "analyzer/core/spelling.h"

#include <string.h>
#include <yaml.h>

#define NO_BREAK_SPACE "\xC2\xA0"

// libyaml takes quadratic time in the depth and in the number of anchors.
enum { MAX_DEPTH = 256, MAX_ANCHORS = 1000, MAX_VALUES = 200000, MAX_VALUE_BYTES = 64 << 10 };
// More would not fit a line or two.
enum { MAX_LISTED_KEYS = 16 };

struct Yaml {
    Arena *arena;
    const Source *source;
    yaml_document_t document;
    size_t values_read, bytes_read; // An alias counts each time.
    const char *key;
    GError **error;
};

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

Arena *yaml_arena(const Yaml *yaml) {
    return yaml->arena;
}

const char *yaml_path(const Yaml *yaml) {
    return yaml->source->path;
}

const char *yaml_key(const Yaml *yaml) {
    return yaml->key;
}

static const char *name_mark(const Yaml *yaml, yaml_mark_t mark) {
    return arena_printf(yaml->arena, "%s:%zu:%zu", yaml_path(yaml), mark.line + 1, mark.column + 1);
}

const char *yaml_position(const Yaml *yaml, const YamlNode *node) {
    return name_mark(yaml, node->start_mark);
}

bool yaml_fail(Yaml *yaml, const YamlNode *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_prefixed_error(yaml->error,
                               g_error_new_valist(CLCHECK_ERROR, CLCHECK_ERROR_USAGE, format, arguments),
                               "%s: ", yaml_position(yaml, node));
    va_end(arguments);
    return false;
}

static bool is_within(Yaml *yaml, yaml_mark_t mark, size_t count, size_t limit, const char *what) {
    if (count > limit)
        g_set_error(yaml->error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT, "%s: past the limit of %zu %s",
                    name_mark(yaml, mark), limit, what);
    return count <= limit;
}

static bool spend(Yaml *yaml, const YamlNode *node) {
    yaml->bytes_read += node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0;
    return is_within(yaml, node->start_mark, ++yaml->values_read, MAX_VALUES, "values, counting aliases") &&
           is_within(yaml, node->start_mark, yaml->bytes_read, SOURCE_MAX_BYTES, "bytes, counting aliases");
}

static const YamlNode *node_at(Yaml *yaml, int index) {
    return yaml_document_get_node(&yaml->document, index);
}

static bool is_null(const YamlNode *node) {
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains(spellings, (const char *)node->data.scalar.value);
}

const char *yaml_read_text(Yaml *yaml, const YamlNode *node, const char *what) {
    const char *text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
    if (!*text || strlen(text) != node->data.scalar.length) {
        yaml_fail(yaml, node, "expected %s", what);
        return NULL;
    }
    const bool is_allowed =
        is_within(yaml, node->start_mark, strlen(text), MAX_VALUE_BYTES, "bytes in a value") &&
        spend(yaml, node);
    return is_allowed ? arena_strdup(yaml->arena, text) : NULL;
}

bool yaml_read_list(Yaml *yaml, const YamlNode *node, YamlReader read, void *target) {
    if (node->type != YAML_SEQUENCE_NODE)
        return read(yaml, node, target);
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top; item++)
        if (!read(yaml, node_at(yaml, *item), target))
            return false;
    return spend(yaml, node);
}

static GStrv names_of(const YamlKey *keys) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (; keys->name; keys++)
        g_strv_builder_add(names, keys->name);
    return g_strv_builder_end(names);
}

static const YamlKey *find_key(Yaml *yaml, const YamlNode *node, const YamlKey *keys) {
    const char *name = yaml_read_text(yaml, node, "a key");
    if (!name)
        return NULL;
    for (const YamlKey *key = keys; key->name; key++)
        if (g_str_equal(key->name, name))
            return key;
    g_auto(GStrv) names = names_of(keys);
    g_autofree char *all = g_strjoinv(", ", names);
    const char *nearest = spelling_nearest(name, (const char *const *)names);
    if (nearest)
        yaml_fail(yaml, node, "unknown key '%s'; did you mean '%s'?", name, nearest);
    else if (g_strv_length(names) > MAX_LISTED_KEYS)
        yaml_fail(yaml, node, "unknown key '%s'; expected one such as '%s'", name, keys->name);
    else
        yaml_fail(yaml, node, "unknown key '%s'; the keys here are %s", name, all);
    return NULL;
}

// Values are read in the order of the table, so that one may depend on an earlier one.
bool yaml_read_mapping(Yaml *yaml, const YamlNode *node, const YamlKey *keys, void *target) {
    if (node->type != YAML_MAPPING_NODE)
        return yaml_fail(yaml, node, "expected keys with values, as in '%s: ...'", keys->name);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const YamlKey *key = find_key(yaml, node_at(yaml, pair->key), keys);
        if (!key)
            return false;
        if (!g_hash_table_insert(values, (void *)key, (void *)node_at(yaml, pair->value)))
            return yaml_fail(yaml, node_at(yaml, pair->key), "'%s' is given twice", key->name);
    }
    for (const YamlKey *key = keys; key->name; key++) {
        const YamlNode *value = g_hash_table_lookup(values, key);
        const bool is_given = value && !is_null(value);
        if (!is_given && key->is_required)
            return yaml_fail(yaml, node, "'%s' is missing", key->name);
        yaml->key = key->name;
        if (is_given && !key->read(yaml, value, target))
            return false;
    }
    return true;
}

static void start_parser(const Yaml *yaml, yaml_parser_t *parser) {
    if (!yaml_parser_initialize(parser))
        g_error("out of memory");
    yaml_parser_set_input_string(parser, (const unsigned char *)yaml->source->text, yaml->source->length);
}

// libyaml's messages do not name the usual slips. It may stumble over one only on the next line.
static const char *advise(const Source *source, uint32_t line) {
    size_t length = 0;
    const char *previous = source_line_text(source, line - 1, &length);
    const bool follows_odd_space = g_strstr_len(previous, (gssize)length, NO_BREAK_SPACE);
    const char *text = source_line_text(source, line, &length);
    if (follows_odd_space || g_strstr_len(text, (gssize)length, NO_BREAK_SPACE))
        return "; there is a no-break space on this line or the one before";
    if (memchr(text, '\t', strspn(text, " \t")))
        return "; indent with spaces, not tabs";
    return memchr(text, '*', length) ? "; put a pattern in quotes" : "";
}

static bool refuse_syntax(const Yaml *yaml, const yaml_parser_t *parser) {
    yaml_mark_t mark = parser->problem_mark;
    if (parser->error == YAML_READER_ERROR)
        mark.line = source_line_at(yaml->source, (uint32_t)parser->problem_offset) - 1;
    g_set_error(yaml->error, CLCHECK_ERROR, CLCHECK_ERROR_USAGE, "%s: not valid YAML: %s%s",
                name_mark(yaml, mark), parser->problem, advise(yaml->source, (uint32_t)mark.line + 1));
    return false;
}

static bool has_anchor(const yaml_event_t *event) {
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

// Before anything is built from the text.
static bool check_limits(Yaml *yaml) {
    g_auto(yaml_parser_t) parser = {0};
    start_parser(yaml, &parser);
    size_t depth = 0, anchors = 0, documents = 0;
    for (size_t values = 0;; values++) {
        g_auto(yaml_event_t) event = {0};
        if (!yaml_parser_parse(&parser, &event))
            return refuse_syntax(yaml, &parser);
        if (event.type == YAML_STREAM_END_EVENT)
            return true;
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        anchors += has_anchor(&event);
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        if (!is_within(yaml, event.start_mark, depth, MAX_DEPTH, "levels of nesting") ||
            !is_within(yaml, event.start_mark, anchors, MAX_ANCHORS, "anchors") ||
            !is_within(yaml, event.start_mark, values, MAX_VALUES, "values") ||
            !is_within(yaml, event.start_mark, documents, 1, "YAML document"))
            return false;
    }
}

bool yaml_read_file(Arena *arena, const char *path, const YamlKey *keys, void *target, GError **error) {
    Yaml yaml = {.arena = arena, .source = source_load(arena, path, error), .error = error};
    if (!yaml.source || !check_limits(&yaml))
        return false;
    g_auto(yaml_parser_t) parser = {0};
    start_parser(&yaml, &parser);
    if (!yaml_parser_load(&parser, &yaml.document))
        return refuse_syntax(&yaml, &parser);
    const YamlNode *root = yaml_document_get_root_node(&yaml.document);
    const bool is_read = !root || is_null(root) || yaml_read_mapping(&yaml, root, keys, target);
    yaml_document_delete(&yaml.document);
    return is_read;
}
