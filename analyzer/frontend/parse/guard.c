#include "analyzer/frontend/parse/guard.h"

#include "analyzer/core/error.h"
#include "analyzer/core/exhaustion.h"
#include "analyzer/core/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *path; // Of what clang compiles; NULL while clang is not running.
    GError *refusal;
    int standard_error; // A copy of the real one.
} guard;

// Folders and missing files are part of any search along the include path.
static bool may_open(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return true;
    if (!source_check_status(path, &status, guard.refusal ? NULL : &guard.refusal))
        return false;
    watchdog_add_text(status.st_size);
    return true;
}

// Under names of their own, since <fcntl.h> may make `open` a macro or an inline function.
int guarded_open(const char *path, int flags, ...) __asm__("open");
int guarded_open64(const char *path, int flags, ...) __asm__("open64") __attribute__((alias("open")));

int guarded_open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (guard.path && !may_open(path)) {
        errno = EPERM;
        return -1;
    }
    return openat(AT_FDCWD, path, flags | O_LARGEFILE, mode);
}

// `#pragma clang __debug` prints the user's text as it stands, and LLVM has words of its own for a lack of
// memory.
static void mute_standard_error(void) {
    guard.standard_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nowhere = guard.standard_error < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
}

static void restore_standard_error(void) {
    if (guard.standard_error >= 0) {
        dup2(guard.standard_error, STDERR_FILENO);
        close(guard.standard_error);
    }
}

void guard_start(Watch watch) {
    guard.standard_error = -1;
    if (exhaustion_is_handled()) // Else a crash has only standard error to explain itself on.
        mute_standard_error();
    guard.path = watch.path;
    watchdog_start(watch);
}

bool guard_stop(GError **error) {
    watchdog_stop();
    restore_standard_error();
    const char *path = g_steal_pointer(&guard.path);
    if (!guard.refusal)
        return true;
    g_autoptr(GError) refusal = g_steal_pointer(&guard.refusal);
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT, "%s: cannot include %s", path, refusal->message);
    return false;
}
