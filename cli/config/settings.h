// cli/config/settings.h: the options that hold for one file: the command line's, laid over its config's.
#pragma once

#include "cli/options/options.h"

typedef struct Settings Settings;

// A config is read when a file first needs it. What is wrong with it is one failure in `report`.
Settings *settings_new(Arena *arena, const Options *options, Report *report);

// Of Config: those that have been read so far.
const GPtrArray *settings_configs(const Settings *settings);

// The config that excludes the file, as shown to the user; or NULL.
const char *settings_excluder(Settings *settings, const char *path);

// Of Options: one for each variant of the file, and none if its config is broken.
const GPtrArray *settings_variants(Settings *settings, const char *path);
// The first of those, or else the command line's own.
const Options *settings_options(Settings *settings, const char *path);
