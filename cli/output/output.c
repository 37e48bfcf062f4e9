#include "cli/output/output.h"

#include "analyzer/core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_has_color(ColorChoice choice, int stream) {
    if (choice != COLOR_AUTO)
        return choice == COLOR_ALWAYS;
    const char *no_color = g_getenv("NO_COLOR");
    return !(no_color && *no_color) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 && isatty(stream);
}

// Here and below, errno says why a write failed.
static bool write_all(int stream, const GString *text) {
    for (size_t done = 0; done < text->len;) {
        const ssize_t written = write(stream, text->str + done, text->len - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += MAX(written, 0);
    }
    return true;
}

static bool write_in_place(const char *path, const GString *text) {
    const int stream = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (stream < 0)
        return false;
    const bool is_written = write_all(stream, text);
    return close(stream) == 0 && is_written;
}

// g_file_set_contents would lose the mode to the umask, and name its temporary file in the error.
static bool replace(const char *path, const struct stat *old, const GString *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".clcheck-XXXXXX", NULL);
    const int stream = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, old ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (stream < 0)
        return old && errno == EACCES &&
               write_in_place(path, text); // The file may be ours when its folder is not.

    const bool is_written = write_all(stream, text) && (!old || fchmod(stream, old->st_mode & ALLPERMS) == 0);
    if (close(stream) == 0 && is_written && rename(temporary, path) == 0)
        return true;
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return cause == EBUSY && write_in_place(path, text); // A file that is mounted into a container.
}

static bool is_open_as(const struct stat *file, int stream) {
    struct stat open_file;
    return fstat(stream, &open_file) == 0 && open_file.st_dev == file->st_dev &&
           open_file.st_ino == file->st_ino;
}

static bool write_file(const char *path, const GString *text) {
    struct stat old;
    if (stat(path, &old) != 0)
        return g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? write_in_place(path, text)
                                                         : replace(path, NULL, text);

    // Whoever holds the file open, as a shell does behind /dev/stdout, would never see its replacement.
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (is_open_as(&old, stream))
            return write_all(stream, text);
    if (!S_ISREG(old.st_mode) || g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/"))
        return write_in_place(path, text);

    g_autofree char *target = realpath(path, NULL);
    return target && access(target, W_OK) == 0 && replace(target, &old, text);
}

bool output_write(const char *path, int stream, const GString *text, GError **error) {
    const bool is_standard = !path || g_str_equal(path, "-");
    if (is_standard ? write_all(path ? STDOUT_FILENO : stream, text) : write_file(path, text))
        return true;
    const char *cause = strerror(errno);
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: cannot be written: %s",
                is_standard ? "standard output" : path, cause);
    return false;
}
