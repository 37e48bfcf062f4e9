// analyzer/core/store.h: keeps bytes by key from one run to the next, in the user's cache folder.
// A lookup gives exactly what this build of clcheck stored under that key, or nothing. So a store that is
// damaged, read-only or full costs only time. Any number of processes may use one at once, forked or not.
// CLCHECK_CACHE_DIR moves all the stores, or if it is empty turns them off.
#pragma once

#include "analyzer/core/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Store Store;

// Each store is a folder `name`, which drops what was used longest ago when it outgrows `max_bytes`.
// NULL if there is none that only this user can write to. The functions below take that for an empty store.
Store *store_open(Arena *arena, const char *name, uint64_t max_bytes);
// From now on no store is opened inside `project`, unless CLCHECK_CACHE_DIR puts it there.
void store_keep_out_of(const char *project);

// A digest of all that a value depends on. Where one part ends and the next begins counts too.
typedef struct StoreKey StoreKey;
StoreKey *store_key_new(Arena *arena);
void store_key_add(StoreKey *key, const void *bytes, size_t size);
// NULL differs from "".
void store_key_add_text(StoreKey *key, const char *text);
// `texts` ends with NULL, or is NULL.
void store_key_add_texts(StoreKey *key, const char *const *texts);

// NULL if there is no such value. The bytes are in `arena`, aligned for any type, and followed by a NUL.
const void *store_get(const Store *store, Arena *arena, const StoreKey *key, size_t *size);
void store_put(const Store *store, const StoreKey *key, const void *bytes, size_t size);

// The same for a value of a GVariant type. The arena owns the result, and a floating `value` is consumed.
GVariant *store_get_variant(const Store *store, Arena *arena, const StoreKey *key, const char *type);
void store_put_variant(const Store *store, const StoreKey *key, GVariant *value);
