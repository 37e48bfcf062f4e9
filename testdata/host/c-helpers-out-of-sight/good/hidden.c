#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <engine/missing.h>

void at_once(Engine *engine, cl_mem samples)
{
    cl_kernel k = missing_get_kernel(engine, "fade.cl", "fade_in", NULL);
    clSetKernelArg(k, 0, sizeof samples, &samples);
}

void through_variable(Engine *engine, cl_mem samples)
{
    EngineKernel k = missing_get_kernel(engine, "fade.cl", "fade_up", NULL);
    clSetKernelArg(k, 0, sizeof samples, &samples);
}
