#include "analyzer/frontend/target/words.h"

#include "analyzer/frontend/target/dialect.h"
#include "analyzer/frontend/unwrap.h"

typedef struct {
    Arena *arena;
    ProgramWords *words;
    const char *const *flags;
    GHashTable *files; // The paths of those that were read.
    GString *spelling, *constraints;
} WordReader;

static char *add_word(WordReader *reader, const char *word) {
    char *kept = g_hash_table_lookup(reader->words->all, word);
    if (kept)
        return kept;
    g_hash_table_add(reader->words->all, kept = arena_strdup(reader->arena, word));
    if (strpbrk(word, "_$") || g_str_equal(word, "popcnt"))
        g_ptr_array_add(reader->words->stemmed, kept);
    return kept;
}

static void read_source(WordReader *reader, const Source *source);

static bool read_header(WordReader *reader, const char *folder, const char *name) {
    g_autofree char *joined =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (!g_file_test(joined, G_FILE_TEST_IS_REGULAR))
        return false;
    const Source *header = g_hash_table_add(reader->files, source_display_path(joined))
                               ? source_load(reader->arena, joined, NULL)
                               : NULL;
    if (header)
        read_source(reader, header);
    return true;
}

// Any string may be a header's name, since a macro can hand it to `#include`.
static void read_include(WordReader *reader, const char *folder, Token name) {
    const bool is_quoted = name.kind == TOKEN_STRING;
    g_autofree char *path = g_strndup(name.begin + 1, strcspn(name.begin + 1, "\">\n"));
    bool is_found = is_quoted && read_header(reader, folder, path);
    for (const char *const *flag = reader->flags; !is_found && *flag; flag++)
        is_found = g_str_has_prefix(*flag, "-I") && read_header(reader, *flag + 2, path);
}

static bool names_header(Token token) {
    return token.kind == TOKEN_STRING && memchr(token.begin, '.', token.end - token.begin) &&
           !memchr(token.begin, ' ', token.end - token.begin);
}

static void read_text(WordReader *reader, const char *folder, const char *text) {
    ProgramWords *words = reader->words;
    for (DialectScan scan = dialect_scan_start(text); scan.token.kind != TOKEN_END;
         dialect_scan_step(&scan)) {
        const Token token = scan.token;
        const char *constraint = dialect_constraint(&scan);
        if (token.kind == TOKEN_IDENTIFIER) {
            const char *special = dialect_keyword(&scan);
            char *word = add_word(reader, special ? special : token_spelling(token, reader->spelling));
            if (dialect_may_declare(&scan))
                g_hash_table_add(words->declared, word);
        } else if (constraint) {
            g_string_append_c(reader->constraints, *constraint);
        } else if (scan.is_in_directive &&
                   (names_header(token) || (*token.begin == '<' && token_is(scan.previous, "include")))) {
            read_include(reader, folder, token);
        } else if (scan.is_in_directive && token_is(token, "##")) {
            words->pastes = true;
        }
    }
}

static void read_source(WordReader *reader, const Source *source) {
    const char *unwrapped = unwrap_kernel_text(reader->arena, source);
    g_autofree char *folder = g_path_get_dirname(source->path);
    read_text(reader, folder, unwrapped ? unwrapped : source->text);
}

// A program may well have a `float32` of its own.
static bool uses_wide_vectors(const ProgramWords *words) {
    static const char *const types[] = {"char32", "uchar32", "short32", "ushort32",
                                        "int32",  "uint32",  "half32",  "float32"};
    bool is_used = false;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_hash_table_contains(words->declared, types[i]))
            return false;
        is_used |= program_has_word(words, types[i]);
    }
    return is_used && program_has_word(words, "cl_qcom_extra_vector_types");
}

const ProgramWords *program_words(Arena *arena, const Source *source, const char *const *flags) {
    static const char *const none[] = {NULL};
    ProgramWords *words = ARENA_NEW(arena, ProgramWords);
    g_autoptr(GString) spelling = g_string_new(NULL);
    g_autoptr(GString) constraints = g_string_new(NULL);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    *words =
        (ProgramWords){arena_hash_table(arena, g_str_hash, g_str_equal),
                       arena_hash_table(arena, g_str_hash, g_str_equal), arena_ptr_array(arena), NULL, false};
    WordReader reader = {arena, words, flags ? flags : none, files, spelling, constraints};
    g_autofree char *folder = g_path_get_dirname(source->path);
    for (const char *const *flag = reader.flags; *flag; flag++) {
        if (g_str_equal(*flag, "-include") && flag[1]) {
            read_header(&reader, ".", *++flag);
        } else if (g_str_has_prefix(*flag, "-D")) {
            g_autofree char *line = g_strconcat("#define ", *flag + 2, NULL);
            read_text(&reader, folder, line);
        }
    }
    read_source(&reader, source);
    if (uses_wide_vectors(words))
        add_word(&reader, WORD_WIDE_VECTORS);
    words->constraints = arena_strdup(arena, constraints->str);
    return words;
}

// `##` may complete a word that stops at an underscore, as in `amd_##op`.
static bool may_become(const ProgramWords *words, const char *word, const char *stem) {
    size_t same = 0;
    while (word[same] && word[same] == stem[same])
        same++;
    enum { SHORTEST_PREFIX = sizeof "amd_" - 1 };
    return !stem[same] || (words->pastes && !word[same] && same >= SHORTEST_PREFIX &&
                           (stem[same - 1] == '_' || stem[same] == '_'));
}

static bool may_use(const ProgramWords *words, const DeclarationGroup *group, bool counts_own) {
    for (char **stem = group->stems; *stem; stem++)
        for (unsigned i = 0; i < words->stemmed->len; i++) {
            const char *word = words->stemmed->pdata[i];
            if (*word == **stem && may_become(words, word, *stem) &&
                (counts_own || !g_hash_table_contains(words->declared, word)))
                return true;
        }
    return false;
}

bool program_may_use(const ProgramWords *words, const DeclarationGroup *group) {
    return may_use(words, group, true);
}

// An `asm` is NVIDIA's unless its constraints are another vendor's.
static bool has_asm_for(const ProgramWords *words, const Target *vendor) {
    if (!vendor->has_asm_keyword || strpbrk(words->constraints, vendor->asm_constraints))
        return vendor->has_asm_keyword;
    for (unsigned i = 0; i < targets_all()->len; i++)
        if (strpbrk(words->constraints, ((const Target *)targets_all()->pdata[i])->asm_constraints))
            return false;
    return program_has_word(words, "asm") && !g_hash_table_contains(words->declared, "asm") &&
           target_defines(vendor, "__NVPTX__");
}

static bool is_written_for(const ProgramWords *words, const Target *vendor) {
    for (unsigned i = 0; i < words->stemmed->len; i++) {
        const char *word = words->stemmed->pdata[i];
        if (target_defines(vendor, word) && !target_defines(target_generic(), word))
            return true;
    }
    for (unsigned i = 0; i < vendor->extensions->len; i++) {
        const KnownExtension *extension = vendor->extensions->pdata[i];
        for (unsigned j = 0; j < extension->groups->len; j++)
            if (may_use(words, extension->groups->pdata[j], false) &&
                !g_ptr_array_find(target_generic()->extensions, extension, NULL))
                return true;
    }
    return has_asm_for(words, vendor);
}

GPtrArray *program_vendors(Arena *arena, const ProgramWords *words) {
    GPtrArray *vendors = arena_ptr_array(arena);
    for (unsigned i = 1; i < targets_all()->len; i++)
        if (is_written_for(words, targets_all()->pdata[i]))
            g_ptr_array_add(vendors, targets_all()->pdata[i]);
    return vendors;
}
