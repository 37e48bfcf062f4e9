#include "runner/device/cache.h"

#include "analyzer/core/platform.h"
#include "runner/data/memory_budget.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

enum { MAX_ENTRIES = 512, MAX_BINARY_BYTES = 4 << 20, DIGEST_LENGTH = 64 };

// The file is empty after a first build. Later it holds a digest of the binary, and then the binary.
struct CacheEntry {
    const char *folder, *path;
    unsigned slot;
    bool was_seen, has_binary;
};

static void close_folder(void *fd) {
    close(GPOINTER_TO_INT(fd));
}

// A binary is code that we run, so a folder that others can write to is not used. It is reached through its
// descriptor, since in a place such as /tmp the name could lead elsewhere once we have looked.
static const char *private_folder(Arena *arena) {
    const char *chosen = g_getenv("CLCHECK_CACHE_DIR");
    const char *base = chosen ? chosen : arena_printf(arena, "%s/clcheck", g_get_user_cache_dir());
    const char *folder = arena_printf(arena, "%s/binaries", base);
    if (!*base || g_mkdir_with_parents(folder, S_IRWXU) != 0)
        return NULL;
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    arena_own(arena, GINT_TO_POINTER(fd), close_folder);
    struct stat status;
    const bool is_private =
        fstat(fd, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    return is_private ? arena_printf(arena, "%s", platform_descriptor_path(fd).text) : NULL;
}

static void digest_parts(GChecksum *digest, const Message *message) {
    for (unsigned i = 0; i < PART_OUTPUT; i++) {
        g_checksum_update(digest, (const guchar *)&message->header.sizes[i], sizeof(uint64_t));
        g_checksum_update(digest, message->parts[i], (gssize)message->header.sizes[i]);
    }
}

// A driver may crash on a damaged binary.
static bool is_whole(const char *bytes, size_t size) {
    if (size <= DIGEST_LENGTH)
        return false;
    g_autofree char *digest = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, (const guchar *)bytes + DIGEST_LENGTH, size - DIGEST_LENGTH);
    return memcmp(digest, bytes, DIGEST_LENGTH) == 0;
}

CacheEntry *cache_consult(Arena *arena, const Device *device, Message *build) {
    const char *folder = device_is_live(device) ? private_folder(arena) : NULL;
    if (!folder)
        return NULL;
    // Some drivers report less memory from one day to the next.
    Message identity = *device_description(device);
    message_set(&identity, DEVICE_FACTS, NULL, 0);
    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
    digest_parts(key, &identity);
    digest_parts(key, build);

    CacheEntry entry = {.folder = folder,
                        .path = arena_printf(arena, "%s/%s", folder, g_checksum_get_string(key)),
                        .slot = build->header.slot};
    char *bytes = NULL;
    gsize size = 0;
    entry.was_seen = !file_refusal(arena, entry.path, DIGEST_LENGTH + MAX_BINARY_BYTES) &&
                     g_file_get_contents(entry.path, &bytes, &size, NULL);
    entry.has_binary = entry.was_seen && is_whole(arena_own(arena, bytes, g_free), size);
    if (entry.has_binary)
        message_set(build, BUILD_BINARY, bytes + DIGEST_LENGTH, size - DIGEST_LENGTH);
    return arena_copy(arena, &entry, 1, sizeof entry);
}

typedef struct {
    const char *path;
    time_t used;
} CacheFile;

static int newest_first(const void *a, const void *b) {
    const CacheFile *x = a, *y = b;
    return (x->used < y->used) - (x->used > y->used);
}

static void prune(Arena *arena, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GArray *files = arena_array(arena, sizeof(CacheFile));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *path = arena_printf(arena, "%s/%s", folder, name);
        GStatBuf status;
        if (strlen(name) == DIGEST_LENGTH && g_stat(path, &status) == 0)
            g_array_append_vals(files, &(CacheFile){path, status.st_mtime}, 1);
    }
    g_array_sort(files, newest_first);
    for (unsigned i = MAX_ENTRIES; i < files->len; i++)
        unlink(g_array_index(files, CacheFile, i).path);
}

void cache_update(const CacheEntry *entry, Device *device) {
    if (entry->has_binary) {
        utime(entry->path, NULL);
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) contents = g_string_new(NULL);
    if (entry->was_seen) {
        const Message *record =
            device_step(device, arena, step_of(STEP_BINARY, entry->slot, NULL, 0, NULL, 0));
        const uint64_t size = record->header.sizes[0];
        if (!record_is_done(record) || size > MAX_BINARY_BYTES)
            return;
        g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, record->parts[0], size);
        g_string_append_len(g_string_append(contents, digest), record->parts[0], (gssize)size);
    }
    g_file_set_contents_full(entry->path, contents->str, (gssize)contents->len,
                             G_FILE_SET_CONTENTS_CONSISTENT, S_IRUSR | S_IWUSR, NULL);
    prune(arena, entry->folder);
}
