// cli/output/output.h: where the results go.
#pragma once

#include "cli/options/options.h"

// Whether to colour what goes to the file descriptor `stream`.
bool output_has_color(ColorChoice choice, int stream);

// Writes to the file descriptor `stream` if `path` is NULL, and to standard output if it is `-`.
// A regular file is replaced in one step and keeps its
// mode, so a failure leaves the old one whole.
bool output_write(const char *path, int stream, const GString *text, GError **error);
