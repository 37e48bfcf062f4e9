#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#define OK(e) do { if ((e) != CL_SUCCESS) abort(); } while (0)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

void smooth(cl_program program, cl_double factor, cl_long step) {
    cl_int err;
    cl_kernel kernel = clCreateKernel(program, "smooth", &err);
    OK(err);
    SET(kernel, 1, factor); // expect: arg-size
    SET(kernel, 2, step);
    clReleaseKernel(kernel);
}
