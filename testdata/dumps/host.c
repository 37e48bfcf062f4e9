#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char *source = "kernel void scale(global float *a, float by) { a[get_global_id(0)] *= by; }";

void keep(cl_mem buffer);

static void launch(cl_command_queue queue, cl_kernel kernel, size_t count, cl_event *done) {
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, done);
}

int main(int argc, char **argv) {
    float data[64] = {0}, by = 0.5f;
    char options[32];
    cl_int status;
    cl_event done;
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueue(context, NULL, 0, &status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    snprintf(options, sizeof options, "-DN=%d", argc);
    if (!context || !queue || status || clBuildProgram(program, 0, NULL, options, NULL, NULL))
        return 1;
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    if (!kernel || !buffer)
        return 1;
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof by, &by);
    launch(queue, kernel, 64, &done);
    if (argc > 1)
        launch(queue, kernel, argc, NULL);
    status = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 16, data + 4, 1, &done, NULL);
    keep(buffer);
    return status;
}
