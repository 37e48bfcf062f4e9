// A small host of the usual kind: a tree reduction in a string, launched with known sizes.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUP_SIZE = 64, GROUPS = 16, LENGTH = GROUP_SIZE * GROUPS };

static const char *source = "kernel void total(global const int *in, global int *out, local int *sums) {\n"
                            "    size_t id = get_local_id(0);\n"
                            "    sums[id] = in[get_global_id(0)];\n"
                            "    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {\n"
                            "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "        if (id < step)\n"
                            "            sums[id] += sums[id + step];\n"
                            "    }\n"
                            "    if (id == 0)\n"
                            "        out[get_group_id(0)] = sums[0];\n"
                            "}\n";

static void check(cl_int status) {
    if (status != CL_SUCCESS)
        exit(EXIT_FAILURE);
}

static cl_mem make_buffer(cl_context context, size_t bytes, cl_int *values) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, &status);
    check(status);
    return buffer;
}

int main(void) {
    static cl_int values[LENGTH], totals[GROUPS];
    for (int i = 0; i < LENGTH; i++)
        values[i] = i;

    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "total", &status);
    check(status);

    cl_mem in = make_buffer(context, sizeof values, values);
    cl_mem out = make_buffer(context, sizeof totals, totals);
    const size_t global = LENGTH, local = GROUP_SIZE;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&in));
    check(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&out));
    check(clSetKernelArg(kernel, 2, local * sizeof(cl_int), NULL));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof totals, totals, 0, NULL, NULL));
    printf("%d\n", totals[0]);

    clReleaseMemObject(out);
    clReleaseMemObject(in);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
