#include "analyzer/core/stack.h"

#include <malloc.h>
#include <pthread.h>

enum { STACK_BYTES = 256 << 20 };

void call_on_large_stack(void *(*function)(void *), void *data) {
    // A second thread would get a heap of its own, which grows by a system call a page.
    mallopt(M_ARENA_MAX, 1);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread = 0;
    if (pthread_create(&thread, &attributes, function, data) == 0)
        pthread_join(thread, NULL);
    else
        function(data);
    pthread_attr_destroy(&attributes);
}
