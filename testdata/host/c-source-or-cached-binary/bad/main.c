#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

void *pool_alloc(size_t count, size_t size);

static const char prelude[] = "typedef float real;\n";
static const char body[] = "kernel void lift(global real *x, real by) { x[get_global_id(0)] += by; }\n";

cl_kernel prepare(cl_context context, cl_device_id device, const unsigned char *cached, size_t size, cl_mem x)
{
    cl_int status;
    cl_program program;
    if (cached) {
        program = clCreateProgramWithBinary(context, 1, &device, &size, &cached, NULL, &status);
    } else {
        char *joined = pool_alloc(1, sizeof prelude + sizeof body);
        sprintf(joined, "%s%s", prelude, body);
        program = clCreateProgramWithSource(context, 1, (const char **)&joined, NULL, &status);
    }
    if (status != CL_SUCCESS || clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS)
        return NULL;
    cl_kernel kernel = clCreateKernel(program, "lift", NULL);
    double by = 2;
    clSetKernelArg(kernel, 0, sizeof x, &x);
    clSetKernelArg(kernel, 1, sizeof by, &by); // expect: arg-size
    clReleaseProgram(program);
    return kernel;
}
