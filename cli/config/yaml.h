// cli/config/yaml.h: reads a YAML file whose shape is known, with errors that give a position.
// However the file uses aliases, reading it takes bounded time and memory.
#pragma once

#include "analyzer/core/arena.h"

#include <stdbool.h>

typedef struct Yaml Yaml;
typedef struct yaml_node_s YamlNode;

// Takes one node into `target`. False, with the error set, ends the reading.
typedef bool (*YamlReader)(Yaml *yaml, const YamlNode *node, void *target);

typedef struct {
    const char *name; // NULL ends a table.
    YamlReader read;
    bool is_required;
} YamlKey;

// The file is one mapping, or is empty. What is read lasts as long as `arena`.
bool yaml_read_file(Arena *arena, const char *path, const YamlKey *keys, void *target, GError **error);

// A key with no value counts as left out.
bool yaml_read_mapping(Yaml *yaml, const YamlNode *node, const YamlKey *keys, void *target);
// Anything but a list stands for a list of one.
bool yaml_read_list(Yaml *yaml, const YamlNode *node, YamlReader read, void *target);
// NULL, with the error set, unless the node is a scalar that is not empty. `what` completes "expected ...".
const char *yaml_read_text(Yaml *yaml, const YamlNode *node, const char *what);

// The key whose value is being read, for a reader that serves several.
const char *yaml_key(const Yaml *yaml);

// Sets the error, and gives false.
bool yaml_fail(Yaml *yaml, const YamlNode *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
// `FILE:LINE:COLUMN`
const char *yaml_position(const Yaml *yaml, const YamlNode *node);
Arena *yaml_arena(const Yaml *yaml);
const char *yaml_path(const Yaml *yaml);
