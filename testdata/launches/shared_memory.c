// Pointers into one shared allocation, sub-buffers, an offset, and sizes from the command line.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdlib.h>

#define MUST(status) do { if ((status) != CL_SUCCESS) exit(2); } while (0)

static const char *source =
    "kernel void overlapping(global const int *in, global int *out) {\n" // expect-verdict: faulty
    "    out[get_global_id(0)] = in[get_global_id(0)];\n" // expect: data-race
    "}\n"
    "kernel void halves(global const int *in, global int *out) {\n" // expect-verdict: safe
    "    out[get_global_id(0)] = in[get_global_id(0)];\n"
    "}\n"
    "kernel void parts(global const int *in, global int *out) {\n" // expect-verdict: faulty
    "    out[get_global_id(0)] = in[get_global_id(0)];\n" // expect: data-race
    "}\n"
    "kernel void shift(global int *a) {\n" // expect-verdict: faulty
    "    a[get_global_id(0)] = a[get_global_id(0) - get_global_offset(0)];\n" // expect: data-race
    "}\n"
    "kernel void exact(global int *a, int n) {\n" // expect-verdict: safe
    "    if (get_global_id(0) >= n) return;\n"
    "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    a[get_global_id(0)] += 1;\n"
    "}\n"
    "kernel void rounded(global int *a, int n) {\n" // expect-verdict: faulty
    "    if (get_global_id(0) >= n) return;\n"
    "    barrier(CLK_GLOBAL_MEM_FENCE);\n" // expect: barrier-divergence
    "    a[get_global_id(0)] += 1;\n"
    "}\n"
    "kernel void changed(global int *a, int n) {\n" // expect-verdict: unknown|conditional
    "    if (get_global_id(0) >= n) return;\n"
    "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    a[get_global_id(0)] += 1;\n"
    "}\n"
    "kernel void one_group(global int *a) {\n" // expect-verdict: safe
    "    if (get_local_id(0) == 0) a[0] += get_global_id(0);\n"
    "}\n";

static cl_command_queue queue;
static cl_program program;

static cl_kernel kernel_named(const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    MUST(status);
    return kernel;
}

static void launch(cl_kernel kernel, const size_t *offset, size_t global, size_t local) {
    MUST(clEnqueueNDRangeKernel(queue, kernel, 1, offset, &global, &local, 0, NULL, NULL));
    MUST(clFinish(queue));
    clReleaseKernel(kernel);
}

static cl_kernel with_pointers(const char *name, int *in, int *out) {
    cl_kernel kernel = kernel_named(name);
    MUST(clSetKernelArgSVMPointer(kernel, 0, in));
    MUST(clSetKernelArgSVMPointer(kernel, 1, out));
    return kernel;
}

static cl_kernel with_buffer(const char *name, cl_mem buffer, const cl_int *n) {
    cl_kernel kernel = kernel_named(name);
    MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    if (n)
        MUST(clSetKernelArg(kernel, 1, sizeof *n, n));
    return kernel;
}

static cl_mem part_of(cl_mem whole, size_t origin, size_t size) {
    cl_int status;
    const cl_buffer_region region = {origin, size};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    MUST(status);
    return part;
}

void change(cl_int *n);

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    MUST(status);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    MUST(status);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    MUST(status);
    MUST(clBuildProgram(program, 1, &device, "-cl-std=CL2.0", NULL, NULL));

    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 512 * sizeof(int), 0);
    launch(with_pointers("overlapping", shared + 8, shared + 40), NULL, 128, 64);
    launch(with_pointers("halves", shared, shared + 256), NULL, 256, 64);
    clSVMFree(context, shared);

    cl_mem whole = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, &status);
    MUST(status);
    cl_mem first = part_of(whole, 1024, 1024), second = part_of(whole, 512, 1024);
    cl_kernel parts = with_buffer("parts", first, NULL);
    MUST(clSetKernelArg(parts, 1, sizeof second, &second));
    launch(parts, NULL, 256, 64);
    const size_t offset = 16;
    launch(with_buffer("shift", whole, NULL), &offset, 128, 64);

    cl_int n = argc > 1 ? atoi(argv[1]) : 100;
    launch(with_buffer("exact", whole, &n), NULL, n, 64);
    launch(with_buffer("rounded", whole, &n), NULL, (n + 63) / 64 * 64, 64);
    launch(with_buffer("one_group", whole, NULL), NULL, n, n);
    const size_t before = n;
    change(&n);
    launch(with_buffer("changed", whole, &n), NULL, before, 64);

    clReleaseMemObject(first);
    clReleaseMemObject(second);
    clReleaseMemObject(whole);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
