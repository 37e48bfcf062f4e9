#include "cli/exec/live_sources.h"

#include "cli/project/project.h"
#include "cli/project/tree.h"

#include <glib/gstdio.h>

// Some text is lost in decoding, such as a byte-order mark.
enum { SIZE_SLACK = 4 };

struct LiveSources {
    Arena *arena;
    GHashTable *named;    // From the bytes to Text.
    GHashTable *listings; // From a project's root, or a folder outside any, to its kernel files.
    unsigned unnamed_count;
};

LiveSources *live_sources_new(Arena *arena) {
    LiveSources *sources = ARENA_NEW(arena, LiveSources);
    *sources = (LiveSources){arena, arena_hash_table(arena, g_str_hash, g_str_equal),
                             arena_hash_table(arena, g_str_hash, g_str_equal), 0};
    return sources;
}

static const GPtrArray *kernel_files_around(LiveSources *sources, const char *folder) {
    g_autofree char *root = project_find_root(folder), *inside = g_build_filename(folder, "program", NULL);
    const char *top = root ? root : folder;
    GPtrArray *paths = g_hash_table_lookup(sources->listings, top);
    if (!paths) {
        paths =
            tree_list_around(tree_new(sources->arena), sources->arena, inside, top, FILE_SET(FILE_KERNEL));
        g_hash_table_insert(sources->listings, arena_strdup(sources->arena, top), paths);
    }
    return paths;
}

static const Source *find_file(LiveSources *sources, const char *folder, const Source *wanted, size_t size) {
    const GPtrArray *paths = kernel_files_around(sources, folder);
    for (unsigned i = 0; i < paths->len; i++) {
        GStatBuf status;
        if (g_stat(paths->pdata[i], &status) != 0 || ABS(status.st_size - (off_t)size) > SIZE_SLACK)
            continue;
        g_autoptr(Arena) scratch = arena_new();
        const Source *file = source_load(scratch, paths->pdata[i], NULL);
        if (file && g_str_equal(file->text, wanted->text))
            return source_load(sources->arena, paths->pdata[i], NULL);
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
