#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

static cl_mem make(cl_context context)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, &status);
    if (status != CL_SUCCESS) abort();
    return buffer;
}

void get(cl_context context, int is_cached, cl_mem *result)
{
    cl_mem buffer = is_cached ? make(context) : NULL;
    if (!buffer)
        buffer = make(context);
    *result = buffer;
}
