#include "cli/output/progress.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { QUIET_MICROSECONDS = 1000000, REDRAW_MICROSECONDS = 100000, USUAL_COLUMNS = 80 };

bool progress_is_visible(void) {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

// A line that wrapped could not be cleared, and a path may hold control characters.
static void draw(const char *activity, int64_t seconds) {
    struct winsize window = {0};
    const size_t columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : USUAL_COLUMNS;
    g_autofree char *line = g_strdup_printf("[%" G_GINT64_FORMAT " s] %s", seconds, activity);
    for (char *byte = line; *byte; byte++)
        if (!g_ascii_isprint(*byte))
            *byte = '?';
    (void)fprintf(stderr, CLEAR_LINE "%.*s\r", (int)columns - 1, line);
}

void progress_show(const char *activity) {
    static int64_t started, drawn;
    const int64_t now = g_get_monotonic_time();
    if (!activity) {
        if (drawn)
            (void)fputs(CLEAR_LINE, stderr);
        started = drawn = 0;
    } else if (!started) {
        started = now;
    } else if (now - started >= QUIET_MICROSECONDS && now - drawn >= REDRAW_MICROSECONDS) {
        draw(activity, (now - started) / G_USEC_PER_SEC);
        drawn = now;
    }
}
