#include "analyzer/frontend/diagnostics/tokens.h"

#include <string.h>

struct TokenCache {
    Parse *parse;
    TokenRange last_statement; // A table may be one statement with thousands of errors.
    GHashTable *files;         // From CXFile to TokenRange.
};

TokenCache *token_cache_new(Parse *parse) {
    TokenCache *token_cache = ARENA_NEW(parse_arena(parse), TokenCache);
    *token_cache = (TokenCache){.parse = parse, .files = arena_hash_table(parse_arena(parse), NULL, NULL)};
    return token_cache;
}

static ClangToken read_token(Parse *parse, CXToken raw) {
    CXTranslationUnit translation_unit = parse_translation_unit(parse);
    ClangToken token = {
        .text = parse_string(parse, clang_getTokenSpelling(translation_unit, raw)),
        .is_identifier = clang_getTokenKind(raw) == CXToken_Identifier,
        .location = clang_getTokenLocation(translation_unit, raw),
    };
    clang_getFileLocation(token.location, NULL, NULL, NULL, &token.offset);
    return token;
}

static TokenRange read_file(Parse *parse, CXFile file) {
    CXTranslationUnit translation_unit = parse_translation_unit(parse);
    size_t size = 0;
    clang_getFileContents(translation_unit, file, &size);
    const CXSourceRange whole =
        clang_getRange(clang_getLocationForOffset(translation_unit, file, 0),
                       clang_getLocationForOffset(translation_unit, file, (unsigned)size));
    CXToken *raw = NULL;
    unsigned count = 0;
    clang_tokenize(translation_unit, whole, &raw, &count);

    ClangToken *tokens = ARENA_ARRAY(parse_arena(parse), ClangToken, count + 2);
    ClangToken *end = tokens + 1;
    for (unsigned i = 0; i < count; i++)
        if (clang_getTokenKind(raw[i]) != CXToken_Comment)
            *end++ = read_token(parse, raw[i]);
    tokens->text = end->text = "";
    clang_disposeTokens(translation_unit, raw, count);
    return (TokenRange){tokens + 1, end};
}

TokenRange token_cache_file(TokenCache *token_cache, CXFile file) {
    TokenRange *tokens = g_hash_table_lookup(token_cache->files, file);
    if (!tokens) {
        tokens = ARENA_NEW(parse_arena(token_cache->parse), TokenRange);
        *tokens = read_file(token_cache->parse, file);
        g_hash_table_insert(token_cache->files, file, tokens);
    }
    return *tokens;
}

static const ClangToken *token_at(TokenCache *token_cache, CXFile file, unsigned offset) {
    if (!file)
        return NULL;
    TokenRange range = token_cache_file(token_cache, file);
    if (range.begin == range.end)
        return NULL;
    while (range.end - range.begin > 1) {
        const ClangToken *middle = range.begin + (range.end - range.begin) / 2;
        *(middle->offset <= offset ? &range.begin : &range.end) = middle;
    }
    return range.begin;
}

const ClangToken *token_cache_token(TokenCache *token_cache, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    return token_at(token_cache, file, offset);
}

static bool ends_statement(const ClangToken *token) {
    return token->text[0] == '\0' || strchr(";{}", token->text[0]);
}

TokenRange token_cache_statement(TokenCache *token_cache, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    const ClangToken *token = token_at(token_cache, file, offset);
    TokenRange range = {token, token};
    if (!token)
        return range;
    const TokenRange last = token_cache->last_statement;
    if ((uintptr_t)token >= (uintptr_t)last.begin && (uintptr_t)token < (uintptr_t)last.end)
        return last;
    while (!ends_statement(range.begin - 1))
        range.begin--;
    while (!ends_statement(range.end))
        range.end++;
    return token_cache->last_statement = range;
}

bool is_spelled(const ClangToken *token, const char *text) {
    return g_str_equal(token->text, text);
}

bool word_is_one_of(const char *word, const char *choices) {
    for (const char *choice = choices; *choice; choice += strspn(choice, " ")) {
        const size_t length = strcspn(choice, " ");
        // Compiling a pattern costs far more than its first letter.
        if (*choice == *word || *choice == '*' || *choice == '?') {
            g_autofree char *pattern = g_strndup(choice, length);
            if (g_pattern_match_simple(pattern, word))
                return true;
        }
        choice += length;
    }
    return false;
}

// The list that `open` starts, if it closes before `end` and has a comma of its own.
static TokenRange list_from(const ClangToken *open, const ClangToken *end) {
    unsigned depth = 0;
    bool has_comma = false;
    for (const ClangToken *token = open; token != end; token++) {
        depth += is_spelled(token, "(");
        has_comma |= depth == 1 && is_spelled(token, ",");
        if (is_spelled(token, ")") && --depth == 0)
            return has_comma ? (TokenRange){open, token + 1} : (TokenRange){0};
    }
    return (TokenRange){0};
}

TokenRange tokens_find_bare_list(TokenRange range) {
    for (const ClangToken *token = range.begin; token != range.end; token++) {
        if (!is_spelled(token, "(") || token[-1].is_identifier || is_spelled(token - 1, ")"))
            continue;
        const TokenRange list = list_from(token, range.end);
        if (list.begin)
            return list;
    }
    return (TokenRange){0};
}
