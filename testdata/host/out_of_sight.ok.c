// flags: --ignore unchecked-error
// What callbacks, kernels, vendors and other files do, where the host's own statements do not show it.
#include "harness.h"

enum { MEM_EXT_PTR_XILINX = 1u << 31, MEM_EXT_HOST_PTR_QCOM = 1 << 29 };

static void CL_CALLBACK release_both(cl_event event, cl_int status, void *scratch) {
    clReleaseEvent(event);
    clReleaseMemObject(scratch);
}

void released_by_a_callback(cl_command_queue q) {
    cl_event done;
    clEnqueueMarkerWithWaitList(q, 0, NULL, &done);
    clSetEventCallback(done, CL_COMPLETE, release_both, buffer());
}

static void CL_CALLBACK make_buffer(cl_program program, void *a) { *(cl_mem *)a = buffer(); }

void made_by_a_callback(cl_program program) {
    cl_mem a;
    clBuildProgram(program, 0, NULL, NULL, make_buffer, &a);
    clReleaseMemObject(a);
}

cl_mem counted_in_shared_memory(cl_command_queue q, cl_kernel k) {
    cl_uint *count = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *count, 0);
    *count = 0;
    clSetKernelArgSVMPointer(k, 0, count);
    clEnqueueTask(q, k, NO_EVENTS);
    clFinish(q);
    return clCreateBuffer(context, 0, *count * sizeof(float), NULL, NULL);
}

cl_mem counted_in_the_hosts_memory(cl_command_queue q, cl_kernel k) {
    cl_uint count = 0;
    cl_mem counter = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof count, &count, NULL);
    SET(k, 0, counter);
    clEnqueueTask(q, k, NO_EVENTS);
    clEnqueueMapBuffer(q, counter, CL_TRUE, CL_MAP_READ, 0, sizeof count, NO_EVENTS, NULL);
    clReleaseMemObject(counter);
    return clCreateBuffer(context, 0, count * sizeof(float), NULL, NULL);
}

void address_as_a_number(void) {
    cl_program program = build("kernel void k(ulong base) {}", NULL);
    cl_kernel k = clCreateKernel(program, "k", NULL);
    cl_ulong base = (cl_ulong)clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    SET(k, 0, base);
    clReleaseKernel(k);
    clReleaseProgram(program);
}

void pointers_to_vendors_descriptions(void) {
    struct { unsigned flags; void *memory, *parameter; } description = {0};
    elsewhere(clCreateBuffer(context, MEM_EXT_PTR_XILINX, 4096, &description, NULL));
    elsewhere(clCreateBuffer(context, MEM_EXT_HOST_PTR_QCOM | CL_MEM_USE_HOST_PTR, 4096, &description, NULL));
}

size_t set_by_another_file = 0;
static size_t asked_of_the_user[1] = {0};
float *loaded_by_another_file;

void ask(const char *answer) { sscanf(answer, "%zu", asked_of_the_user); }

void sizes_from_elsewhere(cl_command_queue q, cl_kernel k) {
    size_t global = 64, local = set_by_another_file;
    clEnqueueNDRangeKernel(q, k, 1, NULL, &global, &local, NO_EVENTS);
    clEnqueueNDRangeKernel(q, k, 1, NULL, &global, asked_of_the_user, NO_EVENTS);
}

void data_from_elsewhere(cl_command_queue q, cl_mem a) {
    loaded_by_another_file = NULL;
    unknown();
    clEnqueueWriteBuffer(q, a, CL_TRUE, 0, 256, loaded_by_another_file, NO_EVENTS);
}
