// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

static int *allocate(cl_svm_mem_flags flags) { return clSVMAlloc(context, CL_MEM_READ_WRITE | flags, 256, 0); }
static void map(cl_command_queue q, cl_map_flags flags, int *a) { clEnqueueSVMMap(q, CL_TRUE, flags, a, 256, NO_EVENTS); }

static void bump(cl_command_queue q, int *a) {
    cl_kernel kernel = make(BUMP);
    cl_int n = 16;
    size_t size = 16;
    clSetKernelArgSVMPointer(kernel, 0, a);
    SET(kernel, 1, n);
    clEnqueueNDRangeKernel(q, kernel, 1, NULL, &size, NULL, NO_EVENTS);
}

void cleared_with_no_map(void) {
    memset(allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER), 0, 256);
}

int read_after_the_unmap(void) {
    cl_command_queue q = queue(0);
    int *a = allocate(0);
    map(q, CL_MAP_WRITE, a);
    a[3] = 1;
    clEnqueueSVMUnmap(q, a, NO_EVENTS);
    bump(q, a);
    map(q, CL_MAP_READ, a);
    return a[3];
}

void written_under_a_map_for_reading(void) {
    int *a = allocate(0);
    map(queue(0), CL_MAP_READ | CL_MAP_WRITE, a);
    a[0] = 1;
}

void mapped_out_of_sight(void) {
    int *a = allocate(0);
    elsewhere(a);
    a[0] = 1;
}

int map_not_waited_for(void) {
    int *a = allocate(0);
    clEnqueueSVMMap(queue(0), CL_TRUE, CL_MAP_READ, a, 256, NO_EVENTS);
    return a[1];
}

void launched_while_mapped(void) {
    cl_command_queue q = queue(0);
    int *a = allocate(0);
    map(q, CL_MAP_WRITE, a);
    clEnqueueSVMUnmap(q, a, NO_EVENTS);
    bump(q, a);
}

void freed_under_a_kernel_that_has_a_part(void) {
    cl_command_queue q = queue(0);
    int *a = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    bump(q, a + 32);
    a[0] = 1;
    clFinish(q);
    clSVMFree(context, a);
}

void freed_by_the_queue_too(void) {
    cl_command_queue q = queue(0);
    void *a = allocate(0);
    bump(q, a);
    clEnqueueSVMFree(q, 1, &a, NULL, NULL, NO_EVENTS);
    clFinish(q);
}

void freed_in_other_ways(void) {
    int *a = allocate(0), *b = allocate(0);
    clSVMFree(context, a);
    clSVMFree(context, b);
}

void atomics_on_coarse_memory(void) {
    clSVMAlloc(context, CL_MEM_SVM_ATOMICS | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
}
