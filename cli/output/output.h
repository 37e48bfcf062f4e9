// cli/output/output.h: where the results go, and the one way in which a file is written.
#pragma once

#include "cli/options/options.h"

// Whether to colour what goes to the file descriptor `stream`.
bool output_has_color(ColorChoice choice, int stream);

// `path` is NULL or `-` for standard output. Whether it is a file, rather than a terminal or a pipe to a log.
bool output_is_file(const char *path);

// `-` is standard output. A regular file keeps its mode, owner and links, and a failure leaves it whole.
bool output_write_file(const char *path, const GString *text, GError **error);
// To standard output or standard error.
bool output_write_stream(int stream, const GString *text, GError **error);
