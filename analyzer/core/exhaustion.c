#include "analyzer/core/exhaustion.h"

#include "analyzer/core/stack.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static GiveUp *handler;
static struct sigaction usual_on_abort, usual_on_fault;

bool exhaustion_is_handled(void) {
    return handler != NULL;
}

void exhaustion_give_up(const char *cause) {
    if (handler)
        handler(cause);
    abort();
}

void exhaustion_of_memory(void) {
    exhaustion_give_up("out of memory: it needs more than this machine, or the limit of `ulimit -v`, allows");
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data) {
    if (strstr(message, "failed to allocate") || strstr(message, "overflow allocating"))
        exhaustion_of_memory();
    g_log_default_handler(domain, level, message, data);
}

// LLVM and the C++ library abort as soon as an allocation fails.
static void on_abort(int signal) {
    if (errno == ENOMEM)
        exhaustion_of_memory();
    sigaction(signal, &usual_on_abort, NULL);
    (void)raise(signal);
}

static void on_fault(int signal, siginfo_t *fault, void *context G_GNUC_UNUSED) {
    if (fault->si_code > 0 && stack_ends_at(fault->si_addr))
        exhaustion_give_up("its expressions, statements or macros nest deeper than the limit of the stack");
    sigaction(signal, &usual_on_fault, NULL);
    // A real fault comes again on return, with the address that a debugger or a sanitizer wants.
    if (fault->si_code <= 0)
        (void)raise(signal);
}

void exhaustion_handle(GiveUp *give_up) {
    if (!handler) {
        g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
        sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, &usual_on_abort);
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                  &usual_on_fault);
    }
    handler = give_up;
}
