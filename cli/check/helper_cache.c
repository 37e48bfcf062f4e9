#include "cli/check/helper_cache.h"

#include "analyzer/core/file_trace.h"
#include "cli/project/file_kind.h"

#include <string.h>

// A framework's runtime and base classes are a handful of files, and each unit takes some megabytes.
enum { MAX_KEPT_UNITS = 8 };

typedef struct {
    Arena *arena; // It holds this too.
    const char *key;
    const Unit *unit;
    FileTrace *trace; // NULL if none was being taken.
} KeptHelper;

struct HelperCache {
    GPtrArray *helpers; // Of KeptHelper, the one used last at the end.
};

static void free_helpers(void *helpers) {
    for (unsigned i = 0; i < ((GPtrArray *)helpers)->len; i++)
        arena_free(((KeptHelper *)((GPtrArray *)helpers)->pdata[i])->arena);
    g_ptr_array_unref(helpers);
}

HelperCache *helper_cache_new(Arena *arena) {
    HelperCache *cache = ARENA_NEW(arena, HelperCache);
    cache->helpers = arena_own(arena, g_ptr_array_new(), free_helpers);
    return cache;
}

static gboolean has_key(const void *helper, const void *key) {
    return g_str_equal(((const KeptHelper *)helper)->key, key);
}

static KeptHelper *parse_helper(const char *key, const char *path, const FrontendOptions *frontend,
                                bool is_traced) {
    Arena *arena = arena_new();
    KeptHelper *helper = ARENA_NEW(arena, KeptHelper);
    *helper = (KeptHelper){arena, arena_strdup(arena, key), NULL, is_traced ? file_trace_new(arena) : NULL};
    // The unit outlasts the job, whose flags these are.
    FrontendOptions own = *frontend;
    own.flags = arena_own(arena, g_strdupv((char **)frontend->flags), (GDestroyNotify)g_strfreev);
    file_trace_swap(helper->trace);
    const Source *source = source_load(arena, path, NULL);
    helper->unit = source ? frontend_load(arena, source, file_language(file_kind(path)), &own, NULL) : NULL;
    return helper;
}

const Unit *helper_cache_load(HelperCache *cache, const void *project, const char *path,
                              const FrontendOptions *frontend) {
    FileTrace *trace = file_trace_swap(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%p %d %zu:%s", project, trace != NULL, strlen(path), path);
    for (const char *const *flag = frontend->flags; flag && *flag; flag++)
        g_string_append_printf(key, " %zu:%s", strlen(*flag), *flag);
    unsigned place = 0;
    KeptHelper *helper = g_ptr_array_find_with_equal_func(cache->helpers, key->str, has_key, &place)
                             ? g_ptr_array_steal_index(cache->helpers, place)
                             : parse_helper(key->str, path, frontend, trace != NULL);
    g_ptr_array_add(cache->helpers, helper);
    file_trace_swap(trace);
    if (trace)
        file_trace_merge(trace, helper->trace);
    return helper->unit;
}

void helper_cache_trim(HelperCache *cache) {
    while (cache->helpers->len > MAX_KEPT_UNITS)
        arena_free(((KeptHelper *)g_ptr_array_steal_index(cache->helpers, 0))->arena);
}
