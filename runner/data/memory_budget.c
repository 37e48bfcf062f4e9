#include "runner/data/memory_budget.h"

#include "analyzer/core/platform.h"

#include "analyzer/core/output_guard.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

uint64_t memory_budget(void) {
    static uint64_t budget;
    if (budget == 0) {
        struct rlimit space = {.rlim_cur = RLIM_INFINITY}, data = space;
        getrlimit(RLIMIT_AS, &space);
        getrlimit(RLIMIT_DATA, &data);
        const uint64_t system = platform_memory_bytes();
        budget = MIN(system, MIN(space.rlim_cur, data.rlim_cur)) / 2;
    }
    return budget;
}

const char *file_refusal(Arena *arena, const char *path, uint64_t max_bytes) {
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "not a regular file";
    output_guard_note_input(&status);
    if ((uint64_t)status.st_size <= max_bytes)
        return NULL;
    return arena_printf(arena, "it has %" PRIu64 " bytes, and there is memory for %" PRIu64,
                        (uint64_t)status.st_size, max_bytes);
}
