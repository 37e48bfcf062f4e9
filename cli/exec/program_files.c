#include "cli/exec/program_files.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/unwrap.h"
#include "cli/index/index.h"

// What the tokens of a text are compared as: each between two separators, and a mark where a directive ends.
#define SEPARATOR '\x1f'
#define DIRECTIVE_END '\x1e'

// Where a token starts in that form, and lies in the text.
typedef struct {
    size_t offset;
    Token token;
} PlacedToken;

typedef struct {
    const char *path;
    const char *tokens;
    size_t length;
} CandidateFile;

struct ProgramFiles {
    Arena *arena;
    Index *index;
    GArray *candidates[FILE_HEADER + 1]; // Of CandidateFile, for each kind. NULL until they are needed.
};

ProgramFiles *program_files_new(Arena *arena, const char *top) {
    const Input place = {.path = arena_printf(arena, "%s/program", top), .folder = top};
    Indexes *indexes = indexes_new(arena, tree_new(arena), arena_ptr_array(arena));
    const ProgramFiles files = {.arena = arena,
                                .index = indexes_find(indexes, arena_copy(arena, &place, 1, sizeof place))};
    return arena_copy(arena, &files, 1, sizeof files);
}

// `places` may be NULL.
static char *spell_tokens(Arena *arena, const char *text, GArray *places) {
    GString *out = g_string_append_c(g_string_new(NULL), SEPARATOR);
    g_autoptr(GString) spelling = g_string_new(NULL);
    bool is_in_directive = false;
    for (Token token = lex_first(text, LANGUAGE_OPENCL), next; token.kind != TOKEN_END; token = next) {
        next = lex_next(token);
        if (places)
            g_array_append_vals(places, &(PlacedToken){out->len - 1, token}, 1);
        g_string_append(out, token_spelling(token, spelling));
        is_in_directive |= token_starts_directive(token);
        if (is_in_directive && !token_continues_line(next)) {
            g_string_append_c(out, DIRECTIVE_END);
            is_in_directive = false;
        }
        g_string_append_c(out, SEPARATOR);
    }
    return arena_own(arena, g_string_free(out, FALSE), g_free);
}

static const GArray *candidates_of(ProgramFiles *files, FileKind kind) {
    if (files->candidates[kind])
        return files->candidates[kind];
    GArray *candidates = files->candidates[kind] = arena_array(files->arena, sizeof(CandidateFile));
    for (const char *const *path = index_paths(files->index, kind); *path; path++) {
        g_autoptr(Arena) scratch = arena_new();
        const Source *source = source_load(scratch, *path, NULL);
        if (!source || source->length > MAX_JOINED_BYTES)
            continue;
        const char *unwrapped = unwrap_kernel_text(scratch, source);
        const char *tokens = spell_tokens(files->arena, unwrapped ? unwrapped : source->text, NULL);
        if (tokens[1])
            g_array_append_vals(candidates, &(CandidateFile){*path, tokens, strlen(tokens)}, 1);
    }
    return candidates;
}

typedef struct {
    Index *index;
    const IndexedFile *host;
} FileRanking;

// A file may hold all of a shorter one.
static int longest_first(const void *left, const void *right, void *data) {
    const FileRanking *ranking = data;
    const CandidateFile *a = left, *b = right;
    if (a->length != b->length || !ranking->host)
        return (a->length < b->length) - (a->length > b->length);
    return (int)index_distance(ranking->index, index_file(ranking->index, a->path), ranking->host) -
           (int)index_distance(ranking->index, index_file(ranking->index, b->path), ranking->host);
}

static int compare_offsets(const void *offset, const void *place) {
    const size_t a = *(const size_t *)offset, b = ((const PlacedToken *)place)->offset;
    return (a > b) - (a < b);
}

// What is found is blanked in `tokens`, but for the separators at its ends, and its first token gets its
// entry in `found`.
static void claim_files(const GArray *all, const FileRanking *ranking, char *tokens, const GArray *places,
                        const CandidateFile **found, Arena *arena) {
    GArray *present = arena_array(arena, sizeof(CandidateFile));
    for (unsigned i = 0; i < all->len; i++)
        if (strstr(tokens, g_array_index(all, CandidateFile, i).tokens))
            g_array_append_val(present, g_array_index(all, CandidateFile, i));
    g_array_sort_with_data(present, longest_first, (void *)ranking);
    for (unsigned i = 0; i < present->len; i++) {
        const CandidateFile *file = &g_array_index(present, CandidateFile, i);
        for (char *at = tokens; (at = strstr(at, file->tokens)); at++) {
            const size_t offset = (size_t)(at - tokens);
            const PlacedToken *first =
                bsearch(&offset, places->data, places->len, sizeof *first, compare_offsets);
            // A file that starts with a directive is not in the middle of a line.
            if (!first || (token_is(first->token, "#") && !first->token.starts_line))
                continue;
            found[first - (const PlacedToken *)(const void *)places->data] = file;
            memset(at + 1, ' ', file->length - 2);
        }
    }
}

GArray *program_files_split(ProgramFiles *files, Arena *arena, const char *text, const char *host) {
    GArray *places = arena_array(arena, sizeof(PlacedToken)),
           *pieces = arena_array(arena, sizeof(RecordedPiece));
    char *tokens = spell_tokens(arena, text, places);
    const CandidateFile **found = ARENA_ARRAY(arena, const CandidateFile *, places->len);
    const GArray *kernel_files = candidates_of(files, FILE_KERNEL);
    const FileRanking ranking = {files->index, host ? index_file(files->index, host) : NULL};
    claim_files(kernel_files, &ranking, tokens, places, found, arena);
    // Headers are many, so they are read only for text that is left beside a kernel file.
    bool has_file = false;
    for (unsigned i = 0; i < places->len; i++)
        has_file |= found[i] != NULL;
    if (has_file && tokens[strspn(tokens, (const char[]){' ', SEPARATOR, '\0'})])
        claim_files(candidates_of(files, FILE_HEADER), &ranking, tokens, places, found, arena);

    for (unsigned first = 0, end = 1; first < places->len; first = end++) {
        const PlacedToken *start = &g_array_index(places, PlacedToken, first);
        while (end < places->len && !found[end] &&
               (!found[first] ||
                g_array_index(places, PlacedToken, end).offset < start->offset + found[first]->length - 1))
            end++;
        const char *stop = g_array_index(places, PlacedToken, end - 1).token.end;
        const RecordedPiece piece =
            found[first] ? (RecordedPiece){.file = found[first]->path}
                         : (RecordedPiece){.text = arena_strndup(arena, start->token.begin,
                                                                 (size_t)(stop - start->token.begin))};
        g_array_append_val(pieces, piece);
    }
    return pieces;
}
