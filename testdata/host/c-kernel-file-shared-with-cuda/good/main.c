#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

cl_kernel prepare(cl_program program, cl_mem field, int count)
{
    cl_kernel kernel = clCreateKernel(program, "damp_field", NULL);
    clSetKernelArg(kernel, 0, sizeof field, &field);
    clSetKernelArg(kernel, 1, sizeof count, &count);
    return kernel;
}
