#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#define OK(e) do { if ((e) != CL_SUCCESS) abort(); } while (0)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

static char *read_all(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        exit(1);
    char *text = calloc(1, 4096);
    fread(text, 1, 4095, file);
    fclose(file);
    return text;
}

void run(cl_context context, cl_mem samples, int is_exact) {
    cl_int err, count = 64;
    cl_float factor = 2;
    const char *source = read_all(is_exact ? "exact.cl" : "fast.cl");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    OK(err);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "gain", &err);
    OK(err);
    SET(kernel, 0, samples);
    SET(kernel, 1, factor);
    SET(kernel, 2, count); // expect: arg-index
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}
