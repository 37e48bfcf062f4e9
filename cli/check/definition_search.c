#include "cli/check/definition_search.h"

#include "analyzer/frontend/lexer.h"

enum { MAX_BYTES = 4 << 20, MAX_CACHED_BYTES = 4 * MAX_BYTES };

struct SourceCache {
    Arena *arena;
    GHashTable *sources; // From a path to its Source, or to NULL.
    size_t bytes;
};

// Whether `text` is a list of parameters, and then a body or a constructor's initialisers.
static bool opens_definition(const char *text) {
    enum { MAX_HEAD_BYTES = 4096 };
    if (*lex_skip_spaces(text) != '(')
        return false;
    g_autofree char *head = g_strndup(text, strnlen(text, MAX_HEAD_BYTES));
    Token token = lex_next(lex_first(head, LANGUAGE_CXX));
    for (int depth = 1; depth > 0; token = lex_next(token)) {
        if (token.kind == TOKEN_END || strchr("{};", *token.begin))
            return false;
        depth += token_is(token, "(") - token_is(token, ")");
    }

    for (;; token = lex_next(token)) {
        if (token_is(token, "throw") && token_is(lex_next(token), "("))
            token = lex_next(lex_next(token));
        else if (!token_is(token, "const") && !token_is(token, "noexcept") && !token_is(token, "try"))
            break;
    }
    if (!token_is(token, ":"))
        return token_is(token, "{");

    // A `?:` has no brace before its semicolon.
    do
        token = lex_next(token);
    while (token.kind == TOKEN_IDENTIFIER || token_is(token, "::"));
    if (!token_is(token, "(") && !token_is(token, "{"))
        return false;
    do
        token = lex_next(token);
    while (token.kind != TOKEN_END && !token_is(token, ";") && !token_is(token, "{"));
    return token_is(token, "{");
}

// Whether `text`, which follows the name at `name`, gives a value to a variable outside any function.
static bool initialises_global(const Source *source, const char *name, const char *text) {
    size_t length = 0;
    const char *line =
        source_line_text(source, source_line_at(source, (uint32_t)(name - source->text)), &length);
    text += strspn(text, " \t[]" G_CSET_DIGITS);
    return g_ascii_isalpha(*line) && line < name && !memchr(line, '(', (size_t)(name - line)) &&
           !g_str_has_prefix(line, "static") && text[0] == '=' && text[1] != '=';
}

static bool seems_to_define(const Source *source, const char *name) {
    for (const char *at = strstr(source->text, name); *name && at; at = strstr(at + 1, name)) {
        const char *end = at + strlen(name);
        if ((at == source->text || !lex_is_word_char(at[-1])) && !lex_is_word_char(*end) &&
            (opens_definition(end) || initialises_global(source, at, end)))
            return true;
    }
    return false;
}

static void empty_cache(void *data) {
    SourceCache *cache = data;
    arena_free(cache->arena);
    *cache = (SourceCache){0};
}

SourceCache *source_cache_new(Arena *arena) {
    return arena_own(arena, ARENA_NEW(arena, SourceCache), empty_cache);
}

static Source *load_once(SourceCache *cache, const char *path) {
    if (!cache->arena) {
        cache->arena = arena_new();
        cache->sources = arena_hash_table(cache->arena, g_str_hash, g_str_equal);
    }
    void *known = NULL;
    if (g_hash_table_lookup_extended(cache->sources, path, NULL, &known))
        return known;
    Source *source = source_load(cache->arena, path, NULL);
    g_hash_table_insert(cache->sources, arena_strdup(cache->arena, path), source);
    cache->bytes += source ? source->length : 0;
    return source;
}

GPtrArray *source_cache_read(SourceCache *cache, Arena *arena, const GPtrArray *paths) {
    if (cache->bytes > MAX_CACHED_BYTES)
        empty_cache(cache);
    GPtrArray *sources = arena_ptr_array(arena);
    size_t bytes = 0;
    for (unsigned i = 0; i < paths->len && bytes < MAX_BYTES; i++) {
        Source *source = load_once(cache, paths->pdata[i]);
        if (source)
            g_ptr_array_add(sources, source);
        bytes += source ? source->length : 0;
    }
    return sources;
}

// Steps from the folder of one file to that of another.
static int distance(const char *from, const char *to) {
    g_autofree char *path = g_canonicalize_filename(to, NULL);
    g_autofree char *own = g_canonicalize_filename(from, NULL);
    g_autofree char *folder = g_path_get_dirname(own);
    g_autofree char *way = source_relative_path(path, folder);
    int steps = 0;
    for (const char *at = way; *at; at++)
        steps += *at == '/';
    return steps;
}

// Whether `file` names one of the host's headers that mentions `name`, which may be empty.
static bool shares_header(const Source *file, const Unit *host, const char *name) {
    for (unsigned i = 0; i < host->headers->len; i++) {
        const Source *header = host->headers->pdata[i];
        g_autofree char *header_name = g_path_get_basename(header->path);
        if (strstr(header->text, name) && strstr(file->text, header_name))
            return true;
    }
    return false;
}

// Without the host's header, as when its folder was not given, the host's own text must name it.
static bool has_header_named_by(const Source *file, const Unit *host) {
    g_autofree char *stem = g_path_get_basename(file->path);
    *strrchr(stem, '.') = '\0';
    g_autofree char *header_name = g_strconcat(stem, ".h", NULL);
    return strstr(host->source->text, header_name);
}

bool may_link_with_host(const Source *file, const Unit *host) {
    if (g_str_equal(file->path, host->source->path) ||
        (seems_to_define(file, "main") && seems_to_define(host->source, "main")))
        return false;
    return distance(host->source->path, file->path) == 0 || shares_header(file, host, "") ||
           has_header_named_by(file, host);
}

// The part of a qualified name that follows its last `count` separators.
static const char *last_parts(const char *name, unsigned count) {
    const char *start = name + strlen(name);
    for (; count > 0; count--) {
        const char *separator = g_strrstr_len(name, start - name, "::");
        if (!separator)
            return name;
        start = separator;
    }
    return start + strlen("::");
}

// 0 if `file` is not to be taken. A namesake far away, with no header in common, is another program's.
static int likelihood(const Source *file, const Unit *host, const char *name) {
    // Each outweighs all that follow it, and the distance least of all.
    enum { FAR = 1 << 10, HAS_SCOPE = 4 * FAR, SHARES_HEADER = 2 * FAR, IS_NAMED_BY_HOST = FAR };
    const char *own_name = last_parts(name, 1);
    if (!seems_to_define(file, own_name) || !may_link_with_host(file, host))
        return 0;
    const int steps = MIN(distance(host->source->path, file->path), FAR - 1);
    const int ties = SHARES_HEADER * shares_header(file, host, own_name) +
                     IS_NAMED_BY_HOST * has_header_named_by(file, host);
    if (ties == 0 && steps > 0)
        return 0;
    return HAS_SCOPE * seems_to_define(file, last_parts(name, 2)) + ties + FAR - steps;
}

const Source *find_defining_file(const GPtrArray *files, const Unit *host, const char *name) {
    const Source *best = NULL;
    int highest = 0;
    for (unsigned i = 0; i < files->len; i++) {
        const int score = likelihood(files->pdata[i], host, name);
        if (score >= highest)
            best = score > highest ? files->pdata[i] : NULL;
        highest = MAX(highest, score);
    }
    return best;
}
