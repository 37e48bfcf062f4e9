#include "runner/data/room.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t process_limit(void) {
    struct rlimit space = {.rlim_cur = RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(space.rlim_cur, data.rlim_cur);
}

static uint64_t container_limit(void) {
    static const char *const paths[] = {"/sys/fs/cgroup/memory.max",
                                        "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(paths[i], &text, NULL, NULL) && g_ascii_isdigit(*text))
            return g_ascii_strtoull(text, NULL, 10);
    }
    return UINT64_MAX;
}

uint64_t memory_room(void) {
    static uint64_t room;
    if (room == 0) {
        const uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
        const uint64_t process = process_limit(), container = container_limit();
        room = MIN(machine, MIN(process, container)) / 2;
    }
    return room;
}

const char *file_refusal(Arena *arena, const char *path, uint64_t max_bytes) {
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "not a regular file";
    if ((uint64_t)status.st_size <= max_bytes)
        return NULL;
    return arena_printf(arena, "it has %" PRIu64 " bytes, and there is memory for %" PRIu64,
                        (uint64_t)status.st_size, max_bytes);
}
