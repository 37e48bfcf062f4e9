#include "cli/process.h"

#include "analyzer/core/exhaustion.h"

#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static void do_nothing(G_GNUC_UNUSED int number) {}

// Unlike SIG_IGN, a handler is not handed down to a program that we start.
static void survive(int number) {
    if (signal(number, do_nothing) == SIG_IGN)
        (void)signal(number, SIG_IGN);
}

// Nothing can be allocated now, and the cause is not the user's text.
static void give_up(const char *cause) {
    static char opening[] = "clcheck: error: ", ending[] = "\n";
    const struct iovec line[] = {
        {opening, strlen(opening)}, {(char *)cause, strlen(cause)}, {ending, strlen(ending)}};
    (void)!writev(STDERR_FILENO, line, G_N_ELEMENTS(line));
    _exit(STATUS_NOT_DONE);
}

void process_prepare(void) {
    (void)signal(SIGCHLD, SIG_DFL);
    survive(SIGXFSZ);
    survive(SIGPIPE);
    exhaustion_handle(give_up);
    json_set_alloc_funcs(g_malloc, g_free); // Left to itself, jansson takes a lack of memory for bad syntax.
}
