#include "cli/output/printer.h"

#include "cli/output/escape.h"

#include <string.h>

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",     [STYLE_RED] = "1;31",  [STYLE_YELLOW] = "1;33",
    [STYLE_GREEN] = "1;32", [STYLE_BLUE] = "1;34", [STYLE_CYAN] = "1;36",
};

void printer_text(const Printer *printer, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const bool is_styled = printer->has_color && style != STYLE_PLAIN && *text;
    if (is_styled)
        g_string_append_printf(printer->out, "\033[%sm", style_codes[style]);
    escape_text(printer->out, text, "");
    if (is_styled)
        g_string_append(printer->out, "\033[0m");
}

void printer_end_line(const Printer *printer) {
    escape_end_line(printer->out);
}

void printer_lines(const Printer *printer, Style style, unsigned indent, const char *text) {
    int margin = 0;
    do {
        const size_t length = strcspn(text, "\n");
        g_autofree char *line = g_strdelimit(g_strndup(text, length), "\t", ' ');
        printer_text(printer, style, "%*s%s", length ? margin : 0, "", line);
        printer_end_line(printer);
        text += length + (text[length] == '\n');
        margin = (int)indent;
    } while (*text);
}

Style severity_style(Severity severity) {
    static const Style styles[] = {
        [SEVERITY_NOTE] = STYLE_CYAN, [SEVERITY_WARNING] = STYLE_YELLOW, [SEVERITY_ERROR] = STYLE_RED};
    return styles[severity];
}

const char *plural_ending(unsigned count) {
    return count == 1 ? "" : "s";
}
