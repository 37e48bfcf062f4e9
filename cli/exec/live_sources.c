#include "cli/exec/live_sources.h"

#include "cli/index/index.h"

#include <glib/gstdio.h>

// Some text is lost in decoding, such as a byte-order mark.
enum { SIZE_SLACK = 4 };

struct LiveSources {
    Arena *arena;
    Tree *tree;
    GHashTable *named;    // From the bytes to Text.
    GHashTable *listings; // From a folder to the paths of its project's kernel files.
    unsigned unnamed_count;
};

LiveSources *live_sources_new(Arena *arena) {
    LiveSources *sources = ARENA_NEW(arena, LiveSources);
    *sources = (LiveSources){arena, tree_new(arena), arena_hash_table(arena, g_str_hash, g_str_equal),
                             arena_hash_table(arena, g_str_hash, g_str_equal), 0};
    return sources;
}

static const char *const *kernel_files_around(LiveSources *sources, const char *folder) {
    Arena *arena = sources->arena;
    const char *const *paths = g_hash_table_lookup(sources->listings, folder);
    if (!paths) {
        const Input place = {.path = arena_printf(arena, "%s/program", folder), .folder = folder};
        Indexes *indexes = indexes_new(arena, sources->tree, arena_ptr_array(arena));
        paths = index_paths(indexes_find(indexes, &place), FILE_KERNEL);
        g_hash_table_insert(sources->listings, arena_strdup(arena, folder), (void *)paths);
    }
    return paths;
}

static const Source *find_file(LiveSources *sources, const char *folder, const Source *wanted, size_t size) {
    for (const char *const *path = kernel_files_around(sources, folder); *path; path++) {
        GStatBuf status;
        if (g_stat(*path, &status) != 0 || ABS(status.st_size - (off_t)size) > SIZE_SLACK)
            continue;
        g_autoptr(Arena) scratch = arena_new();
        const Source *file = source_load(scratch, *path, NULL);
        if (file && g_str_equal(file->text, wanted->text))
            return source_load(sources->arena, *path, NULL);
    }
    return NULL;
}

const Text *live_sources_name(LiveSources *sources, const Text *text, const Source *caller) {
    const Text *named = g_hash_table_lookup(sources->named, text->bytes);
    if (named)
        return named;
    g_autofree char *name = g_strdup_printf("<program %u>", sources->unnamed_count + 1);
    Source *source = source_decode(sources->arena, name, text->bytes, text->length, NULL);
    if (!source)
        return text;
    source->is_generated = true;
    const Source *file = find_file(sources, ".", source, text->length);
    if (!file && caller && caller->line_count > 0) {
        g_autofree char *folder = g_path_get_dirname(caller->path);
        file = find_file(sources, folder, source, text->length);
    }
    sources->unnamed_count += !file;
    named = text_of_source(sources->arena, file ? file : source);
    g_hash_table_insert(sources->named, arena_strdup(sources->arena, text->bytes), (void *)named);
    return named;
}
