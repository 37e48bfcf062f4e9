// analyzer/frontend/text.h: steps over C text, where libclang has no answer or only a costly one.
// Every text ends with a NUL, which no step passes.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static inline bool text_is_word_char(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

// Unlike g_str_has_prefix, it does not measure all of `text`.
static inline bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *text_skip_spaces(const char *at);
const char *text_skip_word(const char *at);
// White space, comments and spliced line ends.
const char *text_skip_blanks(const char *at);
// Whether a raw string starts here, and if so where its contents lie.
bool text_raw_string(const char *at, const char **begin, const char **end);
// A word, a quoted literal, or else one character.
const char *text_skip_token(const char *at);
// The start of the token after the one at `at`, or the end of the text.
const char *text_next_token(const char *at);
// The end of the line, or of the last that backslashes join to it.
const char *text_line_end(const char *at);
// What follows the next `define`, or NULL. Comments are searched too.
const char *text_next_macro_name(const char *at);
// A token, or from an opening bracket to just past the one that closes it.
const char *text_skip_group(const char *at);
bool text_starts_with_word(const char *at, const char *word);
// The first whole `word`, or the end of the text.
const char *text_find_word(const char *at, const char *word);
