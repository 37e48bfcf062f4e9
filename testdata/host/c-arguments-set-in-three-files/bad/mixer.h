#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#define OK(e) do { if ((e) != CL_SUCCESS) abort(); } while (0)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

struct mixer { cl_kernel fader; cl_command_queue queue; };
void mixer_launch(cl_command_queue queue, cl_kernel kernel, cl_mem samples);
