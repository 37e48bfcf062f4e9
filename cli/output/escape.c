#include "cli/output/escape.h"

#include <string.h>

enum { ZERO_WIDTH_NON_JOINER = 0x200C, ZERO_WIDTH_JOINER = 0x200D, ASCII_DELETE = 0x7F };

static bool ends_with(const GString *out, const char *suffix) {
    const size_t length = strlen(suffix);
    return out->len >= length && memcmp(out->str + out->len - length, suffix, length) == 0;
}

// GitHub's older form, and that of Azure Pipelines.
static bool opens_log_command(const GString *out, gunichar next) {
    return next == '[' && (ends_with(out, "##") || ends_with(out, "##vso"));
}

// A mark or a joiner belongs to a letter. Anywhere else it could hide inside `::` or `##[`, where a reader
// that compares by locale would pass over it.
static bool follows_letter(const GString *out) {
    const gunichar last = out->len ? g_utf8_get_char(g_utf8_prev_char(out->str + out->len)) : ' ';
    return last > ASCII_DELETE ? !g_unichar_isspace(last) : g_ascii_isalpha(last);
}

static bool is_harmless(const GString *out, gunichar character) {
    if (character <= ASCII_DELETE)
        return g_ascii_isprint(character) && !opens_log_command(out, character);
    if (character == ZERO_WIDTH_NON_JOINER || character == ZERO_WIDTH_JOINER || g_unichar_ismark(character))
        return follows_letter(out);
    // Format characters, such as the bidirectional overrides, can make a line read as what it is not.
    const GUnicodeType type = g_unichar_type(character);
    return type != G_UNICODE_FORMAT && type != G_UNICODE_CONTROL && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

const char *escape_character(GString *out, const char *text) {
    const gunichar character = g_utf8_get_char_validated(text, -1);
    const bool is_valid = g_unichar_validate(character);
    if (is_valid && is_harmless(out, character))
        g_string_append_unichar(out, character);
    else if (is_valid && character > ASCII_DELETE)
        g_string_append_printf(out, "\\u{%x}", character);
    else
        g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
    return is_valid ? g_utf8_next_char(text) : text + 1;
}

void escape_text(GString *out, const char *text, const char *kept) {
    while (*text) {
        if (strchr(kept, *text))
            g_string_append_c(out, *text++);
        else
            text = escape_character(out, text);
    }
}

void escape_end_line(GString *out) {
    const char *line_end = memrchr(out->str, '\n', out->len);
    const char *opening = line_end ? line_end + 1 : out->str;
    while (g_unichar_isspace(g_utf8_get_char(opening)))
        opening = g_utf8_next_char(opening);
    if (g_str_has_prefix(opening, "::")) {
        const gssize offset = opening - out->str;
        g_string_insert(g_string_erase(out, offset, 1), offset, "\\x3a");
    }
    g_string_append_c(out, '\n');
}

// Braces would be placeholders (3.11.5), and `](` would close a link (3.11.6). Viewers also link a bare URL.
void escape_sarif(GString *out, const char *text, bool is_link_text) {
    g_autoptr(GString) shown = g_string_new(NULL);
    escape_text(shown, text, "\n\t");
    for (const char *at = shown->str; *at; at++) {
        if (*at == '{' || *at == '}')
            g_string_append_c(out, *at);
        if (is_link_text && strchr("[]\\", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        if (g_str_has_prefix(at, "](") || g_str_has_prefix(at, "://"))
            g_string_append_c(out, ' ');
    }
}

// Both of these characters can only be inside a string.
void escape_json(GString *out, const char *json, size_t length) {
    for (const char *at = json; at < json + length; at++) {
        if (*at == ASCII_DELETE || opens_log_command(out, *at))
            g_string_append_printf(out, "\\u%04x", (unsigned)*at);
        else
            g_string_append_c(out, *at);
    }
}

unsigned escaped_width(const char *text) {
    unsigned width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}
