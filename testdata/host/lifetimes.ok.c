// flags: --ignore unchecked-error
#include "harness.h"

static int data[64];

void released_twice(void) {
    cl_mem a = buffer(), alias = a;
    clRetainMemObject(alias);
    clReleaseMemObject(a);
    clReleaseMemObject(alias);
}

void released_inside_the_loop(void) {
    cl_command_queue q = queue(0);
    cl_mem a = buffer();
    for (int pass = 0; pass < 2; pass++) {
        clEnqueueReadBuffer(q, a, CL_TRUE, 0, 256, data, NO_EVENTS);
    }
    clReleaseMemObject(a);
    clReleaseCommandQueue(q);
}

void argument_released_before_the_launch(cl_command_queue q, cl_program program) {
    cl_kernel k = clCreateKernel(program, "other", NULL);
    cl_mem a = buffer();
    SET(k, 0, a);
    clEnqueueTask(q, k, NO_EVENTS);
    clReleaseMemObject(a);
    clReleaseKernel(k);
}

void shared_memory_after_its_free(cl_command_queue q) {
    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0);
    clEnqueueSVMMemcpy(q, CL_TRUE, data, shared, 256, NO_EVENTS);
}

void event_on_each_pass(cl_command_queue q) {
    while (unknown()) {
        cl_event done;
        clEnqueueMarkerWithWaitList(q, 0, NULL, &done);
        clWaitForEvents(1, &done);
        clReleaseEvent(done);
    }
}

void retained_once_too_often(void) {
    cl_mem a = clCreateBuffer(context, 0, 256, NULL, NULL);
    clReleaseMemObject(a);
}

void holder_freed(void) {
    struct { cl_mem mem; } *holder = malloc(sizeof *holder);
    holder->mem = clCreateBuffer(context, 0, 256, NULL, NULL);
    clReleaseMemObject(holder->mem);
    free(holder);
}

cl_mem returned(void) { return buffer(); }
void stored_for_the_caller(cl_mem *out) { *out = buffer(); }
void handed_over(void) { elsewhere(buffer()); }

void released_on_either_path(void) {
    cl_mem a = buffer();
    if (unknown()) {
        clReleaseMemObject(a);
        return;
    }
    clGetMemObjectInfo(a, CL_MEM_SIZE, sizeof data, data, NULL);
    clReleaseMemObject(a);
}

void swapped(void) {
    cl_mem a = buffer(), b = buffer();
    while (unknown()) {
        cl_mem kept = a;
        a = b;
        b = kept;
    }
    clReleaseMemObject(a);
    clReleaseMemObject(b);
}

void array_of_events(cl_command_queue q, int n) {
    cl_event *events = malloc(n * sizeof *events);
    for (int i = 0; i < n; i++)
        clEnqueueMarkerWithWaitList(q, 0, NULL, &events[i]);
    clWaitForEvents(n, events);
    for (int i = 0; i < n; i++)
        clReleaseEvent(events[i]);
    free(events);
}

void rolling_event(cl_command_queue q) {
    cl_event last = NULL;
    for (int i = 0; i < 1000; i++) {
        cl_event next;
        clEnqueueMarkerWithWaitList(q, last != NULL, last ? &last : NULL, &next);
        if (last)
            clReleaseEvent(last);
        last = next;
    }
    clReleaseEvent(last);
}
