#include "cli/process.h"

#include <glib.h>
#include <signal.h>

static void do_nothing(G_GNUC_UNUSED int number) {}

// Unlike SIG_IGN, a handler is not handed down to a program that we start.
static void survive(int number) {
    if (signal(number, do_nothing) == SIG_IGN)
        (void)signal(number, SIG_IGN);
}

void process_set_signals(void) {
    (void)signal(SIGCHLD, SIG_DFL);
    survive(SIGXFSZ);
    survive(SIGPIPE);
}

void process_drop_relative_search_paths(void) {
    const char *inherited = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(inherited ? inherited : "", ":", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **folder = folders; *folder; folder++)
        if (g_path_is_absolute(*folder))
            g_string_append_printf(kept, "%s%s", kept->len ? ":" : "", *folder);
    // An empty PATH means the working directory, and with none at all GLib looks there too.
    g_setenv("PATH", kept->len ? kept->str : "/usr/bin:/bin", TRUE);
}
