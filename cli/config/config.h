// cli/config/config.h: what one `.clcheck.yaml` says. Of the flags, it can hold only a compiler's build
// options.
#pragma once

#include "analyzer/host/options.h"
#include "cli/config/yaml.h"
#include "cli/options/options.h"

#define CONFIG_NAME ".clcheck.yaml"

// An entry of `files`. Build options are held as the Options that they would give on the command line.
typedef struct {
    GPtrArray *patterns;
    const Options *flags;     // May be NULL.
    GPtrArray *variants;      // Of Options.
    FlagDirective local_size; // Its text is NULL if there is none.
} ConfigSection;

typedef struct {
    const char *path;    // As shown to the user.
    const char *folder;  // Absolute. Patterns and paths start here.
    GPtrArray *excludes; // Of patterns.
    Selection selection;
    GPtrArray *sections; // Of ConfigSection.
    GArray *wrappers;    // Of HostWrapper.
} Config;

const Config *config_load(Arena *arena, const char *path, GError **error);

// Whether one of `patterns` names the file at `path`, or a folder that holds it.
bool config_matches(const Config *config, const GPtrArray *patterns, const char *path);

// Shared with config_wrapper.c. `wrappers` is as in Config.
bool config_read_wrapper(Yaml *yaml, const YamlNode *node, void *wrappers);
