#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#define OK(e) do { if ((e) != CL_SUCCESS) abort(); } while (0)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#include <memory>
#include <string>

namespace Sources { extern std::string common, accumulate, invert; }
void accumulate(cl_kernel kernel, cl_command_queue queue, cl_mem sums, cl_int count);
