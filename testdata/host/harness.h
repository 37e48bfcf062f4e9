// What the single-file fixtures share. Each of their functions is a small host program of its own.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern cl_context context;
extern cl_device_id device;
int unknown(void);
void elsewhere(void *);

#define NO_EVENTS 0, NULL, NULL
#define SET(kernel, index, value) clSetKernelArg(kernel, index, sizeof(value), &(value))
#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

#define COPY "kernel void k(global const int *in, global int *out) { int i = get_global_id(0); out[i] = in[i]; }"
#define BUMP "kernel void k(global int *a, int n) { int i = get_global_id(0); if (i < n) a[i] += 1; }"

static inline cl_program build(const char *source, const char *options) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    return program;
}

static inline cl_kernel make(const char *source) { return clCreateKernel(build(source, NULL), "k", NULL); }
static inline cl_command_queue queue(cl_bitfield flags) { return clCreateCommandQueue(context, device, flags, NULL); }
static inline cl_mem flagged(cl_mem_flags flags) { return clCreateBuffer(context, flags, 256, NULL, NULL); }
static inline cl_mem buffer(void) { return flagged(CL_MEM_READ_WRITE); }

static inline cl_mem filled(void *data, size_t size) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, NULL);
}

static inline cl_mem part(cl_mem whole, cl_mem_flags flags, size_t origin, size_t size) {
    cl_buffer_region region = {origin, size};
    return clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

// 8 by 4 pixels of 16 bytes.
static inline cl_mem image(cl_mem_flags flags) {
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    return clCreateImage(context, flags, &format, &shape, NULL, NULL);
}

static inline cl_kernel copier(cl_mem in, cl_mem out) {
    cl_kernel kernel = make(COPY);
    SET(kernel, 0, in);
    SET(kernel, 1, out);
    return kernel;
}

static inline cl_kernel bumper(cl_mem a) {
    cl_kernel kernel = make(BUMP);
    cl_int n = 64;
    SET(kernel, 0, a);
    SET(kernel, 1, n);
    return kernel;
}

static inline cl_event after(cl_command_queue q, cl_kernel kernel, const cl_event *first) {
    size_t size = 64;
    cl_event done;
    clEnqueueNDRangeKernel(q, kernel, 1, NULL, &size, NULL, first != NULL, first, &done);
    return done;
}

static inline cl_event launch(cl_command_queue q, cl_kernel kernel) { return after(q, kernel, NULL); }
