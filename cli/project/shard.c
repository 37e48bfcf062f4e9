#include "cli/project/shard.h"

#include "analyzer/frontend/lexer.h"
#include "cli/project/project.h"

enum { HASH_DIGITS = 8 };

static unsigned share_of(const Input *input, unsigned count) {
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *root = project_find_root(folder);
    g_autofree char *path = root ? project_path_from(root, input->path) : g_strdup(input->path);
    g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    digits[HASH_DIGITS] = '\0';
    return (unsigned)(g_ascii_strtoull(digits, NULL, 16) % count) + 1;
}

GPtrArray *shard_split(Arena *arena, Shard shard, GPtrArray *inputs) {
    GPtrArray *others = arena_ptr_array(arena);
    for (unsigned i = shard.count > 1 ? inputs->len : 0; i-- > 0;)
        if (share_of(inputs->pdata[i], shard.count) != shard.number)
            g_ptr_array_add(others, g_ptr_array_steal_index(inputs, i));
    return others;
}

// From the last name in an #include to the kernel files that have such a line.
static GHashTable *index_includes(Arena *arena, const GPtrArray *inputs) {
    GHashTable *includers = arena_hash_table(arena, g_str_hash, g_str_equal);
    for (unsigned i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];
        g_autoptr(Arena) scratch = arena_new();
        const Source *source = input->kind == FILE_KERNEL ? source_load(scratch, input->path, NULL) : NULL;
        bool is_quoted = false;
        Token token = lex_first(source ? source->text : "", LANGUAGE_OPENCL);
        for (char *path; (path = lex_find_include(&token, &is_quoted)); g_free(path)) {
            char *name = arena_own(arena, g_path_get_basename(path), g_free);
            if (!g_hash_table_contains(includers, name))
                g_hash_table_insert(includers, name, arena_ptr_array(arena));
            g_ptr_array_add(g_hash_table_lookup(includers, name), input);
        }
    }
    return includers;
}

void shard_add_includers(Arena *arena, GPtrArray *inputs, const GPtrArray *others) {
    GHashTable *includers = index_includes(arena, others);
    GHashTable *added = arena_hash_table(arena, NULL, NULL);
    for (unsigned i = 0; i < inputs->len; i++) {
        g_autofree char *name = g_path_get_basename(((const Input *)inputs->pdata[i])->path);
        const GPtrArray *found = g_hash_table_lookup(includers, name);
        for (unsigned j = 0; found && j < found->len; j++) {
            if (!g_hash_table_add(added, found->pdata[j]))
                continue;
            Input *dependent = arena_copy(arena, found->pdata[j], 1, sizeof(Input));
            dependent->is_dependent = true;
            g_ptr_array_add(inputs, dependent);
        }
    }
}
