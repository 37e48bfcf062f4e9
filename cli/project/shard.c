#include "cli/project/shard.h"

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
