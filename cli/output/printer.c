#include "cli/output/printer.h"

#include <string.h>

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",     [STYLE_RED] = "1;31",  [STYLE_YELLOW] = "1;33",
    [STYLE_GREEN] = "1;32", [STYLE_BLUE] = "1;34", [STYLE_CYAN] = "1;36",
};

// Format characters, such as the bidirectional overrides, can make a line read as what it is not.
static bool is_harmless(gunichar character) {
    enum { ZERO_WIDTH_NON_JOINER = 0x200C, ZERO_WIDTH_JOINER = 0x200D };
    const GUnicodeType type = g_unichar_type(character);
    if (type == G_UNICODE_FORMAT)
        return character == ZERO_WIDTH_NON_JOINER || character == ZERO_WIDTH_JOINER;
    return type != G_UNICODE_CONTROL && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

const char *printer_escape_character(GString *out, const char *text) {
    const gunichar character = g_utf8_get_char_validated(text, -1);
    if (!g_unichar_validate(character) || (character < 0x80 && !is_harmless(character))) {
        g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
        return text + 1;
    }
    if (is_harmless(character))
        g_string_append_unichar(out, character);
    else
        g_string_append_printf(out, "\\u{%x}", character);
    return g_utf8_next_char(text);
}

unsigned printer_width(const char *text) {
    unsigned width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

void printer_text(const Printer *printer, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const bool is_styled = printer->has_color && style != STYLE_PLAIN && *text;
    if (is_styled)
        g_string_append_printf(printer->out, "\033[%sm", style_codes[style]);
    for (const char *at = text; *at;)
        at = printer_escape_character(printer->out, at);
    if (is_styled)
        g_string_append(printer->out, "\033[0m");
}

void printer_end_line(const Printer *printer) {
    g_string_append_c(printer->out, '\n');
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
