#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <engine/missing.h>

void in_cxx(cl_mem samples)
{
    cl_kernel k = missing_get_kernel("fade.cl", "fade_out");
    clSetKernelArg(k, 0, sizeof samples, &samples);
}
