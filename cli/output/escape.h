// cli/output/escape.h: the one place that keeps users' text from acting on whatever shows it.
// A terminal obeys control characters. A CI service obeys `##[...]` anywhere in its log, and `::...::` at the
// start of a line. A SARIF viewer follows links. docs/safety.md says how each of those is shown instead.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Appends the character at `text` escaped, and returns the next one.
const char *escape_character(GString *out, const char *text);
// Appends all of `text`, but leaves the ASCII characters of `kept` as they are.
void escape_text(GString *out, const char *text, const char *kept);
// Ends the last line of `out`, which then opens no workflow command.
void escape_end_line(GString *out);

// For a message of SARIF, which has no placeholder or link afterwards.
void escape_sarif(GString *out, const char *text, bool is_link_text);
// For part of a JSON document that is all ASCII. Its meaning stays the same.
void escape_json(GString *out, const char *json, size_t length);

// The columns that escaped text takes on a terminal.
unsigned escaped_width(const char *text);
