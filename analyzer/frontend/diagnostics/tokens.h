// analyzer/frontend/diagnostics/tokens.h: the tokens of the user's files, as they are written.
// Clang drops the statements that it rejects, so only their tokens can say what the author meant.
#pragma once

#include "analyzer/frontend/parse/parse.h"

// A file's tokens lie in one array, between two with empty text, so that each has a neighbour on either side.
typedef struct {
    const char *text;
    bool is_identifier;
    unsigned offset;
    CXSourceLocation location;
} ClangToken;

typedef struct {
    const ClangToken *begin, *end;
} TokenRange;

// Reads each file once, when it is first asked for. Comments are left out.
typedef struct TokenCache TokenCache;

TokenCache *token_cache_new(Parse *parse);
TokenRange token_cache_file(TokenCache *token_cache, CXFile file);
// The token that is spelled at `location`, or else the last before it. NULL if there is none.
const ClangToken *token_cache_token(TokenCache *token_cache, CXSourceLocation location);
// The tokens between the semicolons or braces on either side of `location`, or of the macro's use that holds
// it.
TokenRange token_cache_statement(TokenCache *token_cache, CXSourceLocation location);

bool is_spelled(const ClangToken *token, const char *text);
// `choices` is a list of words or glob patterns, with spaces between them.
bool word_is_one_of(const char *word, const char *choices);
// Finds `(a, b)` that is neither the arguments of a call nor the lanes of a vector. Empty if there is none.
TokenRange tokens_find_bare_list(TokenRange range);
