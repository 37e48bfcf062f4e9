#include "analyzer/core/stack.h"

#include "analyzer/core/platform.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>

// Only the pages that are reached take memory, but all of them count against a cap on address space.
enum { STACK_BYTES = 256 << 20, SHARES_OF_A_CAP = 8 };
// No frame is large enough to step over the guard.
enum { GUARD_BYTES = 1 << 20, SIGNAL_STACK_BYTES = 128 << 10 };

typedef struct {
    void *(*function)(void *);
    void *data;
    size_t stack_bytes;
} StackCall;

// Roughly; 0 on any other stack.
static _Thread_local uintptr_t lowest_address;

bool stack_ends_at(const void *address) {
    return lowest_address && (uintptr_t)address < lowest_address + GUARD_BYTES &&
           (uintptr_t)address > lowest_address - GUARD_BYTES;
}

static size_t affordable_bytes(void) {
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(MIN(space.rlim_cur, data.rlim_cur) / SHARES_OF_A_CAP, STACK_BYTES);
}

static void *start_thread(void *data) {
    const StackCall *call = data;
    lowest_address = (uintptr_t)__builtin_frame_address(0) - call->stack_bytes;

    // The handler of a full stack needs another to run on.
    g_autofree void *signal_stack = g_malloc(SIGNAL_STACK_BYTES);
    stack_t usual;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_BYTES}, &usual);
    call->function(call->data);
    sigaltstack(&usual, NULL);
    return NULL;
}

// GLib's threads cannot be given a stack size.
static bool call_in_thread(StackCall *call) {
    // A second thread would get a heap of its own, which grows by a system call a page.
    platform_share_heap();

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, call->stack_bytes);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    pthread_t thread = 0;
    const bool has_started = pthread_create(&thread, &attributes, start_thread, call) == 0;
    pthread_attr_destroy(&attributes);
    if (has_started)
        pthread_join(thread, NULL);
    return has_started;
}

void call_on_large_stack(void *(*function)(void *), void *data) {
    if (lowest_address || !call_in_thread(&(StackCall){function, data, affordable_bytes()}))
        function(data);
}
