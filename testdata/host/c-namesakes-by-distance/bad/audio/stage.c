#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#define OK(e) do { if ((e) != CL_SUCCESS) abort(); } while (0)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

void audio_run(cl_program program, cl_long factor) {
    cl_int err;
    cl_kernel kernel = clCreateKernel(program, "gain", &err);
    OK(err);
    SET(kernel, 1, factor); // expect: arg-size
    clReleaseKernel(kernel);
}
