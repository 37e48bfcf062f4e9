#include "cli/findings/fingerprint.h"

enum { HASH_DIGITS = 32 };

struct Fingerprinter {
    Arena *arena;
    GHashTable *counts; // From a hash to the number of findings that have had it.
};

Fingerprinter *fingerprinter_new(Arena *arena) {
    Fingerprinter *fingerprinter = ARENA_NEW(arena, Fingerprinter);
    *fingerprinter = (Fingerprinter){arena, arena_hash_table(arena, g_str_hash, g_str_equal)};
    return fingerprinter;
}

// The message stays out, since it may name lines.
static char *hash_finding(const Finding *finding, const char *path) {
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s\n%s\n%s\n", finding->rule, path, finding->kernel ? finding->kernel : "");
    for (const char *at = finding->position.line_text; *at; at++)
        if (!g_ascii_isspace(*at))
            g_string_append_c(key, *at);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, (gssize)key->len);
}

const char *fingerprinter_next(Fingerprinter *fingerprinter, const Finding *finding, const char *path) {
    char *hash = arena_own(fingerprinter->arena, hash_finding(finding, path), g_free);
    unsigned *count = g_hash_table_lookup(fingerprinter->counts, hash);
    if (!count) {
        count = ARENA_NEW(fingerprinter->arena, unsigned);
        g_hash_table_insert(fingerprinter->counts, hash, count);
    }
    return arena_printf(fingerprinter->arena, "%.*s:%u", HASH_DIGITS, hash, ++*count);
}
