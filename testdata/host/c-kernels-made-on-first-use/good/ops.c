#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

struct run_data { cl_program program; cl_kernel *kernel; };
struct run_data *app_build(const char *source, const char *names[]);
extern const char *ops_source;
static struct run_data *lift_data, *drop_data;

void lift(cl_float factor)
{
    const char *names[] = {"lift", NULL};
    if (!lift_data) lift_data = app_build(ops_source, names);
    clSetKernelArg(lift_data->kernel[0], 1, sizeof factor, &factor);
}

void drop(cl_long factor)
{
    const char *names[] = {"drop", NULL};
    if (!drop_data) drop_data = app_build(ops_source, names);
    clSetKernelArg(drop_data->kernel[0], 1, sizeof factor, &factor);
}
