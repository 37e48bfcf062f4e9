#include "cli/project/dependents.h"

#include "analyzer/host/host.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_DEPENDENTS = 16,  // Of one kernel file. In a tree of samples, every host may name a `kernel.cl`.
    MAX_BYTES = 16 << 20, // Of hosts' text that is read around one folder.
};

static const char word_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";

typedef struct {
    Arena *arena;
    GPtrArray *inputs;
    GHashTable *known; // The inputs' paths.
    // From a word by which a host may name a kernel file, to an array of such files' counts of dependents.
    // NULL until a host is met.
    GHashTable *keywords;
    bool opens_keyword[UCHAR_MAX + 1]; // By the first byte of a word. It spares most look-ups.
    GString *bytes;                    // Of the host in hand.
    const Input *origin;               // The kernel file around which the search is.
    size_t bytes_read;
} DependentSearch;

static void add_keyword(DependentSearch *search, const char *text, unsigned *dependent_count) {
    text += strcspn(text, word_characters);
    char *word = arena_strndup(search->arena, text, strspn(text, word_characters));
    GPtrArray *counts = g_hash_table_lookup(search->keywords, word);
    if (!counts) {
        counts = arena_ptr_array(search->arena);
        g_hash_table_insert(search->keywords, word, counts);
    }
    g_ptr_array_add(counts, dependent_count);
    search->opens_keyword[(unsigned char)*word] = true;
}

// A file is named by the start of its name, or by one of its kernels. A macro may stand for `kernel`.
static void add_keywords(DependentSearch *search, const GRegex *procedure, const char *path) {
    unsigned *dependent_count = ARENA_NEW(search->arena, unsigned);
    g_autofree char *name = g_path_get_basename(path);
    add_keyword(search, name, dependent_count);

    g_autoptr(Arena) scratch = arena_new();
    const Source *source = source_load(scratch, path, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(procedure, source ? source->text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch_named(match, "name");
        add_keyword(search, word, dependent_count);
    }
}

static void gather_keywords(DependentSearch *search) {
    g_autoptr(GRegex) procedure =
        g_regex_new("\\bvoid\\s+(?:__attribute__\\s*(\\((?:[^()]++|(?1))*\\))\\s*)*(?<name>\\w+)\\s*\\(",
                    G_REGEX_RAW, 0, NULL);
    search->keywords = arena_hash_table(search->arena, g_str_hash, g_str_equal);
    for (unsigned i = 0; i < search->inputs->len; i++) {
        const Input *input = search->inputs->pdata[i];
        if (input->kind == FILE_KERNEL)
            add_keywords(search, procedure, input->path);
    }
}

// Adds the counts of the kernel files that `text` names, in a string, a path or a Python attribute.
static void find_keywords(const DependentSearch *search, const char *text, FileKind kind, GHashTable *named) {
    const char *openers = kind == FILE_PYTHON ? "\"'/\\." : "\"/\\<";
    g_autoptr(GString) word = g_string_new(NULL);
    for (const char *at = strpbrk(text, openers); at; at = strpbrk(at + 1, openers)) {
        if (!search->opens_keyword[(unsigned char)at[1]])
            continue;
        g_string_append_len(g_string_truncate(word, 0), at + 1, (gssize)strspn(at + 1, word_characters));
        const GPtrArray *counts = word->len ? g_hash_table_lookup(search->keywords, word->str) : NULL;
        for (unsigned i = 0; counts && i < counts->len; i++)
            if (*(const unsigned *)counts->pdata[i] < MAX_DEPENDENTS)
                g_hash_table_add(named, counts->pdata[i]);
    }
}

static void count_dependent(void *dependent_count, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data) {
    *(unsigned *)dependent_count += 1;
}

// Most hosts of a large tree name none of the kernels, and their bytes show that without being decoded.
static bool read_bytes(DependentSearch *search, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_BYTES)
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, g_string_set_size(search->bytes, status.st_size)->str, status.st_size);
    close(file);
    search->bytes_read += status.st_size;
    return length == status.st_size;
}

static bool mentions_opencl(const Source *source, FileKind kind) {
    return g_regex_match_simple("ernel|KERNEL|cl[_:\"']|pencl|penCL", source->text, G_REGEX_RAW, 0) &&
           host_may_use_opencl(source, file_language(kind));
}

static bool is_dependent(DependentSearch *search, const char *path) {
    if (!read_bytes(search, path))
        return false;
    if (!search->keywords)
        gather_keywords(search);
    const FileKind kind = file_kind(path);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    find_keywords(search, search->bytes->str, kind, named);
    const bool may_be_utf16 = strlen(search->bytes->str) < search->bytes->len;
    if (g_hash_table_size(named) == 0 && !may_be_utf16)
        return false;

    g_autoptr(Arena) scratch = arena_new();
    const Source *source = source_load(scratch, path, NULL);
    if (source && may_be_utf16)
        find_keywords(search, source->text, kind, named);
    if (!source || g_hash_table_size(named) == 0 || !mentions_opencl(source, kind))
        return false;
    g_hash_table_foreach(named, count_dependent, NULL);
    return true;
}

static bool consider(const char *path, void *data) {
    DependentSearch *search = data;
    if (!g_hash_table_contains(search->known, path) && is_dependent(search, path)) {
        const Input dependent = {
            .path = arena_strdup(search->arena, path),
            .kind = file_kind(path),
            .folder = search->origin->folder,
            .is_dependent = true,
        };
        g_ptr_array_add(search->inputs, arena_copy(search->arena, &dependent, 1, sizeof dependent));
    }
    return search->bytes_read < MAX_BYTES;
}

void dependents_add(Arena *arena, Tree *tree, GPtrArray *inputs, bool is_shard) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    DependentSearch search = {.arena = arena,
                              .inputs = inputs,
                              .bytes = bytes,
                              .known = arena_hash_table(arena, g_str_hash, g_str_equal)};
    const unsigned count = inputs->len;
    for (unsigned i = 0; i < count; i++)
        g_hash_table_add(search.known, (char *)((const Input *)inputs->pdata[i])->path);

    const FileSearch hosts = {
        .kinds = HOST_FILES,
        .visit = consider,
        .data = &search,
        .searched = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    g_autoptr(GHashTable) starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < count; i++) {
        search.origin = inputs->pdata[i];
        search.bytes_read = 0;
        if (search.origin->kind != FILE_KERNEL ||
            !g_hash_table_add(starts, g_path_get_dirname(search.origin->path)))
            continue;
        g_autofree char *root = input_project_root(search.origin);
        if (is_shard || search.origin->is_named || !g_str_equal(root, search.origin->folder))
            tree_search_around(tree, search.origin->path, root, &hosts);
    }
}
