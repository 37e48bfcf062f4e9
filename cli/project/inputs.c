#include "cli/project/inputs.h"

#include "cli/project/project.h"

#include <stdlib.h>
#include <string.h>

// What two names of one file have in common.
static char *identify(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : g_strdup(path);
}

static void add_input(Arena *arena, GPtrArray *inputs, Input input) {
    input.kind = file_kind(input.path);
    g_ptr_array_add(inputs, arena_copy(arena, &input, 1, sizeof input));
}

static int compare_paths(const void *a, const void *b) {
    return strcmp((*(const Input *const *)a)->path, (*(const Input *const *)b)->path);
}

// A name that the user gave comes first, then the file's own, then a link's.
static int preference(const Input *input) {
    return 2 * input->is_named + !g_file_test(input->path, G_FILE_TEST_IS_SYMLINK);
}

static GPtrArray *without_repeats(Arena *arena, const GPtrArray *inputs) {
    GPtrArray *kept = arena_ptr_array(arena);
    g_autoptr(GHashTable) by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];
        g_autofree char *identity = identify(input->path);
        Input *known = g_hash_table_lookup(by_identity, identity);
        if (!known) {
            g_hash_table_insert(by_identity, g_steal_pointer(&identity), input);
            g_ptr_array_add(kept, input);
        } else if (preference(input) > preference(known)) {
            *known = *input;
        }
    }
    return kept;
}

GPtrArray *inputs_collect(Arena *arena, Tree *tree, const GPtrArray *paths, Report *report) {
    GPtrArray *inputs = arena_ptr_array(arena);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = arena_own(arena, source_display_path(paths->pdata[i]), g_free);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            const char *folder = arena_own(arena, g_path_get_dirname(path), g_free);
            add_input(arena, inputs, (Input){.path = path, .is_named = true, .folder = folder});
            continue;
        }
        const GPtrArray *files = tree_list_files(
            tree, arena, path, FILE_SET(FILE_KERNEL) | FILE_SET(FILE_HEADER) | HOST_FILES, report);
        for (unsigned j = 0; j < files->len; j++)
            add_input(arena, inputs, (Input){.path = files->pdata[j], .folder = path});
    }
    inputs = without_repeats(arena, inputs);
    g_ptr_array_sort(inputs, compare_paths);
    return inputs;
}

char *input_project_root(const Input *input) {
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *root = project_find_root(folder);
    return source_display_path(root ? root : input->folder);
}
