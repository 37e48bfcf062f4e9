#include "analyzer/host/text_edit.h"

#include <string.h>

// False if a `$` starts a form that is not understood.
static bool append_format(TextBuilder *out, const Text *format, const Text *text, const GMatchInfo *match) {
    size_t copied = 0;
    for (const char *at = NULL; (at = strchr(format->bytes + copied, '$'));) {
        const size_t offset = (size_t)(at - format->bytes);
        int begin = 0, end = 0;
        text_append(out, format, copied, offset - copied + (at[1] == '$'));
        if (at[1] == '&' || (g_ascii_isdigit(at[1]) && !g_ascii_isdigit(at[2]))) {
            if (g_match_info_fetch_pos(match, at[1] == '&' ? 0 : at[1] - '0', &begin, &end) && begin >= 0)
                text_append(out, text, (size_t)begin, (size_t)(end - begin));
        } else if (at[1] != '$') {
            return false;
        }
        copied = offset + 2;
    }
    text_append(out, format, copied, format->length - copied);
    return true;
}

bool text_append_replaced(TextBuilder *out, const Text *text, const char *pattern, const Text *replacement,
                          bool is_format) {
    g_autoptr(GRegex) regex = *pattern && !strstr(pattern, TEXT_HOLE)
                                  ? g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL)
                                  : NULL;
    if (!regex)
        return false;
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    int copied = 0;
    for (g_regex_match_full(regex, text->bytes, (gssize)text->length, 0, 0, &match, &error);
         g_match_info_matches(match); g_match_info_next(match, &error)) {
        int begin = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        if (begin < copied || end < begin)
            return false;
        text_append(out, text, (size_t)copied, (size_t)(begin - copied));
        if (!is_format)
            text_append_all(out, replacement);
        else if (!append_format(out, replacement, text, match))
            return false;
        copied = end;
    }
    text_append(out, text, (size_t)copied, text->length - (size_t)copied);
    return !error;
}
