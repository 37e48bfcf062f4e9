#include "analyzer/core/watchdog.h"

#include "analyzer/core/exhaustion.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// Clang takes up to 50 bytes for a byte of a dense table, and about 30 for one of the C++ library.
enum { BASE_BYTES = 192 << 20, BYTES_PER_TEXT_BYTE = 100 };
// It reads a megabyte of dense code in about a second.
enum { BASE_MILLISECONDS = 2000, TEXT_BYTES_PER_MILLISECOND = 100, SUSPECT_MILLISECONDS = 600 };

// AddressSanitizer pads every block, and holds on to those that were freed.
#ifdef CLCHECK_SANITIZE
enum { SLACK = 3 };
#else
enum { SLACK = 1 };
#endif

// Most files are done before the first tick, and so cost nothing.
enum { TICK_MILLISECONDS = 20 };

// The times above are for a machine that does this many rounds of measure_slowness in a millisecond.
enum { ROUNDS_PER_MILLISECOND = 100000, MEASURED_MILLISECONDS = 5 };

static volatile struct {
    const char *path, *suspicion;
    size_t text_bytes, first_resident_bytes;
    size_t milliseconds;
    double slowness; // At least 1, once it has been measured.
} current;

static double processor_milliseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double measure_slowness(void) {
    const double start = processor_milliseconds();
    volatile unsigned state = 1;
    for (unsigned i = 0; i < ROUNDS_PER_MILLISECOND * MEASURED_MILLISECONDS; i++)
        state = state * state / (i | 1) + i;
    const double slowness = (processor_milliseconds() - start) / MEASURED_MILLISECONDS;
    return MAX(slowness, 1);
}

// 0 where /proc is not mounted.
static size_t resident_bytes(void) {
    char page_counts[128] = "";
    const int file = openat(AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const bool was_read = read(file, page_counts, sizeof page_counts - 1) > 0;
    close(file);
    char *second = NULL;
    (void)strtoul(page_counts, &second, 10);
    return was_read ? strtoul(second, NULL, 10) * (size_t)getpagesize() : 0;
}

static _Noreturn void give_up(size_t limit, const char *unit) {
    if (current.suspicion)
        exhaustion_give_up(current.suspicion);
    static char cause[2 * PATH_MAX];
    (void)snprintf(cause, sizeof cause,
                   "compiling %s takes more than the limit of %zu %s for so much text; look for a macro, an "
                   "#include, an initialiser or an expression that grows without end",
                   current.path, limit, unit);
    exhaustion_give_up(cause);
}

static void check_memory(void) {
    const size_t limit = SLACK * (BASE_BYTES + current.text_bytes * BYTES_PER_TEXT_BYTE);
    const size_t resident = resident_bytes();
    if (!current.first_resident_bytes)
        current.first_resident_bytes = resident;
    if (resident > current.first_resident_bytes + limit)
        give_up(limit >> 20, "MiB of memory");
}

static void check_time(void) {
    const size_t usual = BASE_MILLISECONDS + current.text_bytes / TEXT_BYTES_PER_MILLISECOND;
    const size_t limit = current.suspicion ? SUSPECT_MILLISECONDS : SLACK * usual;
    if (current.milliseconds <= limit)
        return;
    if (current.slowness < 1)
        current.slowness = measure_slowness();
    if ((double)current.milliseconds > (double)limit * current.slowness)
        give_up(current.milliseconds, "ms of processor time");
}

static void on_tick(int signal G_GNUC_UNUSED) {
    const int interrupted_errno = errno;
    current.milliseconds += TICK_MILLISECONDS;
    check_memory();
    check_time();
    errno = interrupted_errno;
}

static void tick_every(suseconds_t milliseconds) {
    const struct timeval period = {.tv_usec = milliseconds * 1000};
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

void watchdog_start(Watch watch) {
    if (!exhaustion_is_handled())
        return;
    current.path = watch.path;
    current.suspicion = watch.suspicion;
    current.text_bytes = watch.text_bytes;
    current.milliseconds = current.first_resident_bytes = 0;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
    tick_every(TICK_MILLISECONDS);
}

void watchdog_add_text(size_t text_bytes) {
    current.text_bytes += text_bytes;
}

void watchdog_stop(void) {
    if (exhaustion_is_handled())
        tick_every(0);
}
