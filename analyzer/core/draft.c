#include "analyzer/core/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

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

static bool create(Draft *draft, mode_t mode) {
    char *folder = access(OPEN_FILES, X_OK) == 0 ? path_beside(draft->path, ".") : NULL;
    draft->fd = folder ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode) : -1;
    free(folder);
    if (draft->fd < 0 && (draft->temporary = unused_path_beside(draft->path)))
        draft->fd = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return draft->fd >= 0;
}

// Keeps errno, for callers that tell causes apart.
static const char *give_up(Draft *draft) {
    const int cause = errno;
    draft_discard(draft);
    errno = cause;
    return strerror(cause);
}

const char *draft_open(Draft *draft, const char *path) {
    *draft = (Draft){.fd = -1};
    struct stat old;
    if (stat(path, &old) != 0) {
        const bool is_open = errno == ENOENT && (draft->path = strdup(path)) && create(draft, DEFFILEMODE);
        return is_open ? NULL : give_up(draft);
    }
    if (!S_ISREG(old.st_mode))
        return "not a regular file";
    const bool is_open = access(path, W_OK) == 0 && (draft->path = realpath(path, NULL)) &&
                         create(draft, S_IRUSR | S_IWUSR) && fchmod(draft->fd, old.st_mode & ALLPERMS) == 0;
    return is_open ? NULL : give_up(draft);
}

void draft_write(Draft *draft, const void *bytes, size_t size) {
    for (size_t done = 0; done < size && !draft->write_errno;) {
        const ssize_t count = write(draft->fd, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            draft->write_errno = errno;
    }
}

// A link cannot replace a file, so the draft needs a name of its own for a moment.
static bool give_name(Draft *draft) {
    char open_file[sizeof OPEN_FILES "/2147483647" + 1];
    (void)snprintf(open_file, sizeof open_file, OPEN_FILES "/%d", draft->fd);
    draft->temporary = unused_path_beside(draft->path);
    return draft->temporary &&
           linkat(AT_FDCWD, open_file, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) == 0;
}

// Some file systems say only now that the disk is full.
static bool close_file(Draft *draft) {
    const int fd = draft->fd;
    draft->fd = -1;
    return close(fd) == 0;
}

const char *draft_commit(Draft *draft) {
    errno = draft->write_errno;
    if (draft->write_errno || !(draft->temporary || give_name(draft)) || !close_file(draft) ||
        rename(draft->temporary, draft->path) != 0)
        return give_up(draft);
    free(draft->temporary);
    free(draft->path);
    *draft = (Draft){.fd = -1};
    return NULL;
}

void draft_discard(Draft *draft) {
    if (draft->fd >= 0)
        close(draft->fd);
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->path);
    *draft = (Draft){.fd = -1};
}
