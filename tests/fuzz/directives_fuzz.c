// A file's comments, read as directives in each language, without a compiler.
#include "analyzer/frontend/directive/directive.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    static const Language languages[] = {LANGUAGE_OPENCL, LANGUAGE_CXX, LANGUAGE_PYTHON};
    const Source *source = fuzz_source(arena, "k.cl", bytes, size);
    for (size_t i = 0; source && i < G_N_ELEMENTS(languages); i++) {
        const GArray *phrases = directives_scan(arena, source, languages[i]);
        for (unsigned j = 0; j < phrases->len; j++) {
            g_autoptr(GError) error = NULL;
            const bool is_read =
                directives_parse(arena, g_array_index(phrases, Phrase, j), arena_ptr_array(arena), &error);
            ASSERT_EXPLAINED(is_read, error);
        }
    }
}
