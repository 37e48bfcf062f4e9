#include "analyzer/core/atomic_file.h"

#include "analyzer/core/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

// The path of `name` in the folder that holds `path`.
static char *path_beside(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    char *beside = NULL;
    return asprintf(&beside, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name) < 0 ? NULL : beside;
}

static char *unused_path_beside(const char *path) {
    unsigned long long number = 0;
    if (getentropy(&number, sizeof number) != 0)
        return NULL;
    char name[sizeof ".clcheck-" + 2 * sizeof number];
    (void)snprintf(name, sizeof name, ".clcheck-%llx", number);
    return path_beside(path, name);
}

static bool create(AtomicFile *file, mode_t mode) {
    char *folder = path_beside(file->path, ".");
    file->fd = folder ? platform_open_unnamed_file(folder, mode) : -1;
    free(folder);
    if (file->fd < 0 && (file->temporary = unused_path_beside(file->path)))
        file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file->fd >= 0;
}

// Keeps errno, for callers that tell causes apart.
static const char *give_up(AtomicFile *file) {
    const int cause = errno;
    atomic_file_discard(file);
    errno = cause;
    return strerror(cause);
}

const char *atomic_file_open(AtomicFile *file, const char *path) {
    *file = (AtomicFile){.fd = -1};
    struct stat old;
    if (stat(path, &old) != 0) {
        const bool is_open = errno == ENOENT && (file->path = strdup(path)) && create(file, DEFFILEMODE);
        return is_open ? NULL : give_up(file);
    }
    if (!S_ISREG(old.st_mode))
        return "not a regular file";
    const bool is_open = access(path, W_OK) == 0 && (file->path = realpath(path, NULL)) &&
                         create(file, S_IRUSR | S_IWUSR) && platform_copy_attributes(file->fd, file->path) &&
                         fchmod(file->fd, old.st_mode & ALLPERMS) == 0;
    return is_open ? NULL : give_up(file);
}

void atomic_file_write(AtomicFile *file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size && !file->write_errno;) {
        const ssize_t count = write(file->fd, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            file->write_errno = errno;
    }
}

// A link cannot replace a file, so the new one needs a name of its own for a moment.
static bool give_name(AtomicFile *file) {
    file->temporary = unused_path_beside(file->path);
    return file->temporary && platform_link_unnamed_file(file->fd, file->temporary);
}

// Some file systems say only now that the disk is full.
static bool close_file(AtomicFile *file) {
    const int fd = file->fd;
    file->fd = -1;
    return close(fd) == 0;
}

const char *atomic_file_commit(AtomicFile *file) {
    errno = file->write_errno;
    if (file->write_errno || !(file->temporary || give_name(file)) || !close_file(file) ||
        rename(file->temporary, file->path) != 0)
        return give_up(file);
    free(file->temporary);
    free(file->path);
    *file = (AtomicFile){.fd = -1};
    return NULL;
}

void atomic_file_discard(AtomicFile *file) {
    if (file->fd >= 0)
        close(file->fd);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (AtomicFile){.fd = -1};
}
