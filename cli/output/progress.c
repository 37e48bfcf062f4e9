#include "cli/output/progress.h"

#include "cli/output/escape.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { QUIET_MICROSECONDS = 1000000, REDRAW_MICROSECONDS = 100000, USUAL_COLUMNS = 80 };

bool progress_is_visible(void) {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

// A line that wrapped could not be cleared.
static void draw(const char *activity, int64_t seconds) {
    struct winsize window = {0};
    const unsigned columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : USUAL_COLUMNS;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "[%" G_GINT64_FORMAT " s] ", seconds);
    escape_text(line, activity, "");
    while (escaped_width(line->str) >= columns)
        g_string_truncate(line, g_utf8_prev_char(line->str + line->len) - line->str);
    (void)fprintf(stderr, CLEAR_LINE "%s\r", line->str);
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
