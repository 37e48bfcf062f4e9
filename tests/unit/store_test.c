// The store's own promises. tests/e2e/test_cache.py has those that need whole runs.
#include "analyzer/core/store.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>

enum { MAX_BYTES = 256 << 10, VALUE_BYTES = 10000 };

static const StoreKey *key_of(Arena *arena, unsigned number) {
    StoreKey *key = store_key_new(arena);
    store_key_add(key, &number, sizeof number);
    return key;
}

static bool has(const Store *store, Arena *arena, unsigned number) {
    size_t size = 0;
    return store_get(store, arena, key_of(arena, number), &size);
}

// Gives the bytes that it held.
static uint64_t remove_folder(const char *folder) {
    uint64_t bytes = 0;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        assert_int_equal(g_stat(path, &status), 0);
        bytes += S_ISDIR(status.st_mode) ? remove_folder(path) : (uint64_t)status.st_size;
        g_unlink(path);
    }
    g_rmdir(folder);
    return bytes;
}

static const Store *open_in(Arena *arena, const char *folder) {
    g_setenv("CLCHECK_CACHE_DIR", folder, true);
    return store_open(arena, "test", MAX_BYTES);
}

static void test_it_stays_within_its_bound(void **state) {
    static const char value[MAX_BYTES];
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const Store *store = open_in(*state, folder);
    for (unsigned i = 0; i < 200; i++) {
        store_put(store, key_of(*state, i), value, VALUE_BYTES);
        assert_true(has(store, *state, i));
    }
    assert_false(has(store, *state, 0));
    store_put(store, key_of(*state, 0), value, sizeof value);
    assert_false(has(store, *state, 0));
    assert_in_range(remove_folder(folder), MAX_BYTES / 2, MAX_BYTES);
}

static void test_the_ends_of_a_keys_parts_count(void **state) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const Store *store = open_in(*state, folder);
    StoreKey *key = store_key_new(*state), *other = store_key_new(*state);
    store_key_add_texts(key, (const char *[]){"ab", "c", NULL});
    store_key_add_texts(other, (const char *[]){"a", "bc", NULL});
    store_put(store, key, "value", 5);
    size_t size = 0;
    assert_null(store_get(store, *state, other, &size));
    assert_string_equal(store_get(store, *state, key, &size), "value");
    remove_folder(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_stays_within_its_bound),
        cmocka_unit_test(test_the_ends_of_a_keys_parts_count),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
