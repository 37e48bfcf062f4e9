// Sums a vector on an OpenCL device, with two launches of reduce_strided.cl. From the kernels folder:
//
//     cc host/sum.c -o sum -lOpenCL && ./sum
//
// Make `length` a size_t, and `clcheck kernels` shows that it no longer fits the kernel's parameter.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 100000, GROUP_SIZE = 64, GROUPS = 16 };

static void fail(const char *path) {
    perror(path);
    exit(EXIT_FAILURE);
}

static void check(cl_int status, const char *call) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

static char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        fail(path);
    const long size = ftell(file);
    if (size < 0 || fseek(file, 0, SEEK_SET) != 0)
        fail(path);
    char *text = calloc(size + 1, 1);
    if (!text || fread(text, 1, size, file) != (size_t)size)
        fail(path);
    fclose(file);
    return text;
}

static cl_device_id first_device(void) {
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    return device;
}

static cl_program build_program(cl_context context, cl_device_id device, const char *path) {
    cl_int status;
    char *source = read_file(path);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    free(source);

    status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[16384] = "";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    check(status, "clBuildProgram");
    return program;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t count, cl_float *values) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, count * sizeof(cl_float), values, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

// Leaves one partial sum for each group in `out`.
static void reduce(cl_command_queue queue, cl_kernel kernel, cl_mem in, cl_mem out, cl_uint length,
                   size_t groups) {
    const size_t local_size = GROUP_SIZE;
    const size_t global_size = groups * GROUP_SIZE;
    check(clSetKernelArg(kernel, 0, sizeof in, &in), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof out, &out), "clSetKernelArg");
    check(clSetKernelArg(kernel, 2, sizeof length, &length), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
}

int main(void) {
    static cl_float values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = (cl_float)(i % 10);

    cl_int status;
    cl_device_id device = first_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    cl_program program = build_program(context, device, "reduce_strided.cl");
    cl_kernel kernel = clCreateKernel(program, "reduce_strided", &status);
    check(status, "clCreateKernel");

    cl_mem in = create_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, LENGTH, values);
    cl_mem partials = create_buffer(context, CL_MEM_READ_WRITE, GROUPS, NULL);
    cl_mem total = create_buffer(context, CL_MEM_WRITE_ONLY, 1, NULL);

    // The queue is in order, so each command sees what the one before it wrote.
    reduce(queue, kernel, in, partials, LENGTH, GROUPS);
    reduce(queue, kernel, partials, total, GROUPS, 1);
    cl_float sum;
    check(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    printf("%.0f\n", sum);

    clReleaseMemObject(total);
    clReleaseMemObject(partials);
    clReleaseMemObject(in);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
