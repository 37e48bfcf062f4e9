// flags: --ignore unchecked-error
#include "harness.h"

static int data[64];

void released_twice(void) {
    cl_mem a = buffer(), alias = a;
    clReleaseMemObject(a);
    clReleaseMemObject(alias); // expect: use-after-release
}

void released_inside_the_loop(void) {
    cl_command_queue q = queue(0);
    cl_mem a = buffer();
    for (int pass = 0; pass < 2; pass++) {
        clEnqueueReadBuffer(q, a, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: use-after-release
        clReleaseMemObject(a);
    }
    clReleaseMemObject(a);
    clReleaseCommandQueue(q);
}

void argument_released_before_the_launch(cl_command_queue q, cl_program program) {
    cl_kernel k = clCreateKernel(program, "other", NULL);
    cl_mem a = buffer();
    SET(k, 0, a);
    clReleaseMemObject(a);
    clEnqueueTask(q, k, NO_EVENTS); // expect: use-after-release
    clReleaseKernel(k);
}

void shared_memory_after_its_free(cl_command_queue q) {
    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0);
    clSVMFree(context, shared);
    clEnqueueSVMMemcpy(q, CL_TRUE, data, shared, 256, NO_EVENTS); // expect: use-after-release
}

void event_on_each_pass(cl_command_queue q) {
    while (unknown()) {
        cl_event done;
        clEnqueueMarkerWithWaitList(q, 0, NULL, &done); // expect: resource-leak
        clWaitForEvents(1, &done);
    }
}

void retained_once_too_often(void) {
    cl_mem a = clCreateBuffer(context, 0, 256, NULL, NULL); // expect: resource-leak
    clRetainMemObject(a);
    clReleaseMemObject(a);
}

void holder_freed(void) {
    struct { cl_mem mem; } *holder = malloc(sizeof *holder);
    holder->mem = clCreateBuffer(context, 0, 256, NULL, NULL); // expect: resource-leak
    free(holder);
}
