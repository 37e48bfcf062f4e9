// analyzer/frontend/lexer.h: the one lexer of C text, for where libclang has no answer or only a costly one.
// It gives the preprocessing tokens of C11 6.4 as they are written: it expands no macro and skips no `#if`.
// It allocates nothing, takes linear time and accepts any text that ends with a NUL, which no step passes.
// Lines end with LF, CRLF or CR, and a splice may fall anywhere. Trigraphs, digraphs and the `.*` and `->*`
// of C++ are read as several tokens.
#pragma once

#include "analyzer/ir/unit.h"

#include <string.h>

typedef enum {
    TOKEN_END,
    TOKEN_IDENTIFIER, // Keywords too.
    TOKEN_NUMBER,
    // With its prefix. One that is not closed ends with its line, as the apostrophe in `#error don't` does.
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_RAW_STRING,
    TOKEN_PUNCTUATOR, // Also any byte that starts no other token.
    TOKEN_COMMENT,
} TokenKind;

// A token is also the lexer's whole state, so looking ahead is copying one.
typedef struct {
    const char *begin, *end;
    TokenKind kind;
    // Only C and C++ have raw strings and digit separators. Of Python, only the comments and quotes are
    // known.
    Language language;
    bool starts_line; // Only blanks and comments come before it on its logical line.
} Token;

// The first token from `at` on, which is taken to start a line. Both skip comments, and stay at TOKEN_END.
Token lex_first(const char *at, Language language);
Token lex_next(Token token);
Token lex_first_with_comments(const char *at, Language language);
Token lex_next_with_comments(Token token);

// Both leave its splices out.
bool token_is(Token token, const char *spelling);
const char *token_spelling(Token token, GString *buffer);
// 1 for an opening bracket, -1 for a closing one, and else 0.
int token_nesting(Token token);
// Where the contents of a TOKEN_RAW_STRING lie.
void token_raw_contents(Token token, const char **begin, const char **end);

// Preprocessor lines

// Whether it is the `#` that starts one.
static inline bool token_starts_directive(Token token) {
    return token.starts_line && token_is(token, "#");
}

// Whether it belongs to the logical line of the token before it.
static inline bool token_continues_line(Token token) {
    return token.kind != TOKEN_END && !token.starts_line;
}

// The last token of the logical line that holds `token`.
Token lex_last_on_line(Token token);
// Moves `*token` past the next `#name` from there on, to its first operand. False at the end of the text.
bool lex_find_directive(Token *token, const char *name);
// The same for the next `#include` that spells its header out. Gives that name, to be freed, or NULL.
char *lex_find_include(Token *token, bool *is_quoted);

// Steps from one place in C or C++ text to another

static inline bool lex_is_word_char(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

// Unlike g_str_has_prefix, it does not measure all of `text`.
static inline bool lex_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Past a backslash and the line end that it cancels, if one is at `at`.
const char *lex_skip_splice(const char *at);
// White space, comments and splices.
const char *lex_skip_blanks(const char *at);
// Past the token that starts at `at`, or past one byte if a blank does.
const char *lex_skip_token(const char *at);
// To the start of the token after the one at `at`.
const char *lex_next_token(const char *at);
// Past a token, or from an opening bracket to just past the one that closes it.
const char *lex_skip_group(const char *at);

// These go by bytes alone, for text with no comments or literals.

const char *lex_skip_spaces(const char *at);
const char *lex_skip_word(const char *at);
bool lex_starts_with_word(const char *at, const char *word);
// The first whole `word`, or the end of the text.
const char *lex_find_word(const char *at, const char *word);
