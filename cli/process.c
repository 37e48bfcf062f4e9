#include "cli/process.h"

#include "analyzer/core/exhaustion.h"

#include <fcntl.h>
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

// Else the next file that is opened would take a closed stream's number. Opened the wrong way round, the
// stand-in still fails as a closed stream does, and a program that we start does not get it.
static void hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

void process_prepare(void) {
    hold_closed_streams();
    (void)signal(SIGCHLD, SIG_DFL);
    survive(SIGXFSZ);
    survive(SIGPIPE);
    exhaustion_handle(give_up);
    json_set_alloc_funcs(g_malloc, g_free); // Left to itself, jansson takes a lack of memory for bad syntax.
}
