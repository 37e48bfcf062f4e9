#include "cli/output/output.h"

#include "analyzer/core/atomic_file.h"
#include "analyzer/core/error.h"
#include "analyzer/core/platform.h"

#include "analyzer/core/output_guard.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool output_has_color(ColorChoice choice, int stream) {
    if (choice != COLOR_AUTO)
        return choice == COLOR_ALWAYS;
    const char *no_color = g_getenv("NO_COLOR");
    return !(no_color && *no_color) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 && isatty(stream);
}

bool output_is_file(const char *path) {
    struct stat file;
    if (!path || g_str_equal(path, "-"))
        return fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode);
    return stat(path, &file) != 0 || S_ISREG(file.st_mode);
}

// Here and below, errno says why a write failed.
static bool write_all(int stream, const GString *text) {
    for (size_t done = 0; done < text->len;) {
        const ssize_t written = write(stream, text->str + done, text->len - done);
        if (written < 0 && errno == EAGAIN) // Whoever shares a pipe with us may have made it non-blocking.
            poll(&(struct pollfd){.fd = stream, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        done += MAX(written, 0);
    }
    return true;
}

static bool close_after(int stream, bool is_written) {
    const int cause = errno;
    const bool is_closed = close(stream) == 0;
    if (!is_written)
        errno = cause;
    return is_written && is_closed;
}

// For what has no old contents to lose, such as a pipe or a device.
static bool write_through(const char *path, const GString *text) {
    const int stream = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    return stream >= 0 && close_after(stream, write_all(stream, text));
}

// On failure the file is as long as it was.
static bool make_room(int stream, off_t old_size, size_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    const int cause = size > 0 ? posix_fallocate(stream, 0, (off_t)size) : 0;
    if (cause != 0 && ftruncate(stream, old_size) == 0)
        errno = cause;
    return cause == 0;
}

// `old` is NULL for a new file.
static bool replace(const char *path, const struct stat *old, const GString *text) {
    AtomicFile file;
    if (atomic_file_open(&file, path))
        return false;
    if ((!old || fchown(file.fd, old->st_uid, old->st_gid) == 0) && write_all(file.fd, text))
        return !atomic_file_commit(&file);
    const int cause = errno;
    atomic_file_discard(&file);
    errno = cause;
    return false;
}

// The folder is not ours, the file is another user's, or it is mounted into a container.
static bool forbids_replacing(int cause) {
    return cause == EACCES || cause == EPERM || cause == EINVAL || cause == EBUSY || cause == EROFS ||
           cause == ENOTSUP;
}

// Changes no byte before there is room for all. While it writes, a whole new file stands in at `path`, so
// even the loss of the machine leaves a copy. The old one then gets its name back, if another link has kept
// it alive.
static bool overwrite(const char *path, const struct stat *old, const GString *text) {
    const int stream = open(path, O_WRONLY | O_CLOEXEC);
    if (stream < 0)
        return false;
    if (!make_room(stream, old->st_size, text->len))
        return close_after(stream, false);
    const bool has_stand_in = old->st_nlink > 1 && replace(path, old, text);
    const bool is_written = write_all(stream, text) && ftruncate(stream, (off_t)text->len) == 0;
    if (!is_written || !has_stand_in)
        return close_after(stream, is_written);
    AtomicFile again = {.fd = stream, .path = realpath(path, NULL)};
    return again.path && !atomic_file_commit(&again);
}

// For a file that cannot be replaced. A process in a session of its own writes it, which no signal to clcheck
// or to its group can stop half-way.
static bool overwrite_detached(const char *path, const struct stat *old, const GString *text) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const pid_t writer = fork();
    if (writer == 0) {
        setsid();
        _exit(overwrite(path, old, text) ? 0 : errno);
    }
    int status = 0;
    const bool has_ended = writer > 0 && waitpid(writer, &status, 0) == writer;
    const int cause = !has_ended ? errno : WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return cause == 0;
}

static bool is_open_as(const struct stat *file, int stream) {
    struct stat open_file;
    return fstat(stream, &open_file) == 0 && open_file.st_dev == file->st_dev &&
           open_file.st_ino == file->st_ino;
}

static bool write_file(const char *path, const GString *text) {
    struct stat old;
    if (stat(path, &old) != 0)
        return g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? write_through(path, text)
                                                         : replace(path, NULL, text);

    // Whoever holds the file open, as a shell does behind /dev/stdout, would never see its replacement.
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (is_open_as(&old, stream))
            return write_all(stream, text);
    if (!S_ISREG(old.st_mode) || platform_is_descriptor_path(path))
        return write_through(path, text);
    if (old.st_nlink > 1) // Its other names would keep the old text.
        return overwrite_detached(path, &old, text);
    return replace(path, &old, text) || (forbids_replacing(errno) && overwrite_detached(path, &old, text));
}

static bool fail_to_write(const char *name, GError **error) {
    const char *cause = strerror(errno);
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: cannot be written: %s", name, cause);
    return false;
}

bool output_write_stream(int stream, const GString *text, GError **error) {
    return write_all(stream, text) ||
           fail_to_write(stream == STDOUT_FILENO ? "standard output" : "standard error", error);
}

bool output_write_file(const char *path, const GString *text, GError **error) {
    if (g_str_equal(path, "-"))
        return output_write_stream(STDOUT_FILENO, text, error);
    const char *refusal = output_guard_refusal(path);
    if (refusal) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_USAGE, "%s: not written, since %s", path, refusal);
        return false;
    }
    return write_file(path, text) || fail_to_write(path, error);
}
