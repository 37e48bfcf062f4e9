// flags: --ignore resource-leak
#include "harness.h"

static int data[64];

void once_a_function(cl_command_queue q, cl_mem a) {
    clEnqueueWriteBuffer(q, a, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: unchecked-error
    clEnqueueReadBuffer(q, a, CL_TRUE, 0, 256, data, NO_EVENTS);
}

int overwritten(cl_command_queue q, cl_kernel k) {
    cl_int status = clEnqueueTask(q, k, NO_EVENTS); // expect: unchecked-error
    status = clFinish(q);
    return status;
}

void create_never_tested(cl_kernel k) {
    cl_int status;
    cl_mem a = clCreateBuffer(context, 0, 256, NULL, &status); // expect: unchecked-error
    SET(k, 0, a);
}
