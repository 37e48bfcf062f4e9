// flags: --ignore resource-leak
#include "harness.h"

static int data[64];

void once_a_function(cl_command_queue q, cl_mem a) {
    if (clEnqueueWriteBuffer(q, a, CL_TRUE, 0, 256, data, NO_EVENTS)) abort();
    if (clEnqueueReadBuffer(q, a, CL_TRUE, 0, 256, data, NO_EVENTS)) abort();
}

int overwritten(cl_command_queue q, cl_kernel k) {
    cl_int status = clEnqueueTask(q, k, NO_EVENTS);
    status |= clFinish(q);
    return status;
}

void create_never_tested(cl_kernel k) {
    cl_int status;
    cl_mem a = clCreateBuffer(context, 0, 256, NULL, &status);
    if (status != CL_SUCCESS) abort();
    SET(k, 0, a);
}

void handle_is_tested(cl_kernel k) {
    cl_mem a = clCreateBuffer(context, 0, 256, NULL, NULL);
    if (a)
        SET(k, 0, a);
}

void other_calls(cl_command_queue q, cl_mem a) {
    clFinish(q);
    clReleaseMemObject(a);
}
