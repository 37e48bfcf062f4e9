// cli/config/config.h: what one `.clcheck.yaml` says. Of the flags, it can hold only build options.
#pragma once

#include "analyzer/host/options.h"
#include "cli/config/yaml.h"
#include "cli/options/options.h"
#include "cli/project/project.h"

// An entry of `files`. Build options are held as the Options that they would give on the command line.
typedef struct {
    GPtrArray *patterns;
    const Options *flags;     // May be NULL.
    GPtrArray *targets;       // Of Target.
    GPtrArray *variants;      // Of Options.
    FlagDirective local_size; // Its text is NULL if there is none.
} ConfigSection;

// An entry of `kernels`.
typedef struct {
    const char *position; // As an error would name it.
    GPtrArray *names;     // Patterns of kernels' names.
    GPtrArray *patterns;  // Of files. With none, it is for all.
    GArray *directives;   // Of FlagDirective.
} KernelEntry;

typedef struct {
    const char *path;    // As shown to the user.
    const char *folder;  // Absolute. Patterns and paths start here.
    GPtrArray *excludes; // Of patterns.
    Selection selection;
    bool skips_inference;
    GPtrArray *targets;     // Of Target.
    GPtrArray *sections;    // Of ConfigSection.
    GPtrArray *kernels;     // Of KernelEntry.
    GHashTable *severities; // As in Options.
    GArray *wrappers;       // Of HostWrapper.
} Config;

const Config *config_load(Arena *arena, const char *path, GError **error);

// A pattern takes in the file at `path` if it names the file, or a folder that holds it.
bool config_excludes(const Config *config, const char *path);
// Of ConfigSection: those that take in the file, in their order. The caller frees the list.
GPtrArray *config_sections_for(const Config *config, const char *path);
// Appends the FlagDirectives of the entries of `kernels` that take in the file, in their order.
void config_add_kernel_directives(const Config *config, const char *path, GArray *directives);

// Whether an item of `flags` with this text is read back as just that flag.
bool config_can_hold_flag(const char *flag);

// Shared with wrapper.c. `wrappers` is as in Config.
bool config_read_wrapper(Yaml *yaml, const YamlNode *node, void *wrappers);
