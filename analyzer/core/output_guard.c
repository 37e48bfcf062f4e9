#include "analyzer/core/output_guard.h"

#include <glib.h>
#include <sys/mman.h>

// It lives in shared memory, so that a worker can tell its parent.
typedef struct GuardedOutput {
    struct GuardedOutput *next;
    dev_t device;
    ino_t inode;
    _Atomic bool is_read;
} GuardedOutput;

static GuardedOutput *outputs;

static GuardedOutput *find(const struct stat *status) {
    GuardedOutput *output = outputs;
    while (output && (output->device != status->st_dev || output->inode != status->st_ino))
        output = output->next;
    return output;
}

void output_guard_add(const char *path) {
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || find(&status))
        return;
    GuardedOutput *output =
        mmap(NULL, sizeof *output, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (output == MAP_FAILED)
        g_error("failed to allocate %zu bytes", sizeof *output);
    *output = (GuardedOutput){.next = outputs, .device = status.st_dev, .inode = status.st_ino};
    outputs = output;
}

void output_guard_note_input(const struct stat *status) {
    GuardedOutput *output = find(status);
    if (output)
        output->is_read = true;
}

const char *output_guard_refusal(const char *path) {
    struct stat status;
    const GuardedOutput *output = stat(path, &status) == 0 ? find(&status) : NULL;
    return output && output->is_read ? "it is an input of this run" : NULL;
}
