// cli/output/printer.h: text for a terminal, in colour if wanted.
// All that it prints is escaped, as in escape.h.
#pragma once

#include "analyzer/core/report.h"

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_BLUE, STYLE_CYAN } Style;

typedef struct {
    GString *out;
    bool has_color;
} Printer;

// Prints on one line, whatever the arguments hold.
void printer_text(const Printer *printer, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Prints `text` with its line ends kept, and each line after the first indented. Ends the last line.
void printer_lines(const Printer *printer, Style style, unsigned indent, const char *text);
void printer_end_line(const Printer *printer);

Style severity_style(Severity severity);
const char *plural_ending(unsigned count);
