// cli/config/config_text.h: writes builds as the entries of a config's `files`, with their evidence.
// A guessed value is a comment, since one that is given counts as evidence for findings.
#pragma once

#include "cli/builds/listed_builds.h"

// A kernel file, by its path from the config, and its builds.
typedef struct {
    const char *path;
    GArray *builds; // Of ListedBuild.
} ConfiguredFile;

// Builds that differ only in their targets are one variant.
unsigned config_text_count_variants(const ConfiguredFile *file);
// `files` is of ConfiguredFile. Those with the same builds share an entry.
void config_text_write_files(GString *out, const GPtrArray *files);
// One line, whatever `text` holds.
void config_text_write_comment(GString *out, const char *text);
