#include "analyzer/core/arena.h"

#include "analyzer/core/exhaustion.h"

#include <stdalign.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 1 << 10, LARGEST_BLOCK_SIZE = 256 << 10 };

// AddressSanitizer sees an overrun within a block only if there is a forbidden gap after each object.
#ifdef CLCHECK_SANITIZE
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)(memory), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION ASAN_POISON_MEMORY_REGION
enum { GAP_BYTES = 0 };
#endif

typedef struct Owned {
    struct Owned *next;
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GPtrArray *blocks;
    char *next;
    size_t left, block_size;
    Owned *owned;
};

Arena *arena_new(void) {
    Arena *arena = g_new0(Arena, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    arena->block_size = FIRST_BLOCK_SIZE;
    return arena;
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    for (const Owned *owned = arena->owned; owned; owned = owned->next)
        owned->destroy(owned->object);
    g_ptr_array_unref(arena->blocks);
    g_free(arena);
}

static char *add_block(Arena *arena, size_t size) {
    char *block = g_try_malloc0(size);
    if (!block)
        exhaustion_of_memory();
    g_ptr_array_add(arena->blocks, block);
    return block;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (!g_size_checked_mul(&bytes, count, size) || bytes > G_MAXSSIZE)
        exhaustion_of_memory();
    const size_t asked = bytes;
    bytes = (MAX(bytes, 1) + GAP_BYTES + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    if (bytes > arena->left) {
        if (bytes > arena->block_size / 4)
            return add_block(arena, MAX(asked, 1));
        arena->next = add_block(arena, arena->block_size);
        ASAN_POISON_MEMORY_REGION(arena->next, arena->block_size);
        arena->left = arena->block_size;
        arena->block_size = MIN(2 * arena->block_size, LARGEST_BLOCK_SIZE);
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, asked);
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    if (count && size)
        memcpy(copy, data, count * size);
    return copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_strdup(arena, text);
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy) {
    Owned *owned = ARENA_NEW(arena, Owned);
    *owned = (Owned){.next = arena->owned, .object = object, .destroy = destroy};
    arena->owned = owned;
    return object;
}

GPtrArray *arena_ptr_array(Arena *arena) {
    return arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GArray *arena_array(Arena *arena, size_t element_size) {
    return arena_own(arena, g_array_new(FALSE, TRUE, (guint)element_size), (GDestroyNotify)g_array_unref);
}

GHashTable *arena_hash_table(Arena *arena, GHashFunc hash, GEqualFunc equal) {
    return arena_own(arena, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}
