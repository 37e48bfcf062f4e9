// analyzer/core/arena.h: memory that is allocated freely and released at once.
// Everything an arena returns is zeroed, aligned for any type, and valid until arena_free.
#pragma once

#include <glib.h>
#include <stddef.h>

#define ARENA_NONNULL __attribute__((returns_nonnull))

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

void *arena_alloc(Arena *arena, size_t count, size_t size) ARENA_NONNULL;
void *arena_copy(Arena *arena, const void *data, size_t count, size_t size) ARENA_NONNULL;
char *arena_strdup(Arena *arena, const char *text) ARENA_NONNULL;
char *arena_strndup(Arena *arena, const char *text, size_t length) ARENA_NONNULL;
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3) ARENA_NONNULL;

// Hands `object` to the arena, which destroys its objects in reverse order. Returns `object`.
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);

// GLib containers that end with the arena. Null functions make a table keyed by address.
GPtrArray *arena_ptr_array(Arena *arena);
GArray *arena_array(Arena *arena, size_t element_size);
GHashTable *arena_hash_table(Arena *arena, GHashFunc hash, GEqualFunc equal);

#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, 1, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, count, sizeof(T)))
