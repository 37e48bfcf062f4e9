// runner/worker/files.c: lays out a plan's headers in the working directory, which is a scratch folder.
#include "runner/worker/steps.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static bool stays_inside(const char *path) {
    if (path[0] == '\0' || path[0] == '/')
        return false;
    for (const char *part = path; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length == 2 && strncmp(part, "..", 2) == 0)
            return false;
        part += length;
    }
    return true;
}

static bool make_folder(const char *path) {
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}

static bool make_parents(const char *path) {
    bool ok = true;
    for (const char *slash = strchr(path, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        char *parent = strndup(path, (size_t)(slash - path));
        ok = parent && make_folder(parent);
        free(parent);
    }
    return ok;
}

static bool write_file(const char *path, const void *bytes, uint64_t size) {
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return false;
    const bool written = write_fully(fd, bytes, size);
    return close(fd) == 0 && written;
}

void step_file(WorkerSession *session, const Message *step, Message *record) {
    (void)session;
    const char *path = step->parts[0];
    if (!stays_inside(path))
        record_say(record, RECORD_REFUSED, "'%s' is outside the plan's folder", path);
    else if (!make_parents(path) || !write_file(path, step->parts[1], step->header.sizes[1]))
        record_say(record, RECORD_REFUSED, "cannot write '%s': %s", path, strerror(errno));
}

void step_link(WorkerSession *session, const Message *step, Message *record) {
    (void)session;
    const char *name = step->parts[0];
    const char *path = step->parts[1];
    if (!stays_inside(name) || strchr(name, '/') || !stays_inside(path)) {
        record_say(record, RECORD_REFUSED, "the link '%s' is outside the plan's folder", name);
        return;
    }
    unlink(name);
    if (!make_parents(path) || !make_folder(path) || symlink(path, name) != 0)
        record_say(record, RECORD_REFUSED, "cannot link '%s': %s", name, strerror(errno));
}
