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
    memset(allocate(0), 0, 256); // expect: api-misuse
}

int read_after_the_unmap(void) {
    cl_command_queue q = queue(0);
    int *a = allocate(0);
    map(q, CL_MAP_WRITE, a);
    a[3] = 1;
    clEnqueueSVMUnmap(q, a, NO_EVENTS);
    bump(q, a);
    clFinish(q);
    return a[3]; // expect: api-misuse
}

void written_under_a_map_for_reading(void) {
    int *a = allocate(0);
    map(queue(0), CL_MAP_READ, a);
    a[0] = 1; // expect: api-misuse
}

void mapped_out_of_sight(void) {
    int *a = allocate(0);
    
    a[0] = 1; // expect: api-misuse
}

int map_not_waited_for(void) {
    int *a = allocate(0);
    clEnqueueSVMMap(queue(0), CL_FALSE, CL_MAP_READ, a, 256, NO_EVENTS);
    return a[1]; // expect: unsynchronized-transfer
}

void launched_while_mapped(void) {
    cl_command_queue q = queue(0);
    int *a = allocate(0);
    map(q, CL_MAP_WRITE, a);
    
    bump(q, a); // expect: api-misuse
}

void freed_under_a_kernel_that_has_a_part(void) {
    cl_command_queue q = queue(0);
    int *a = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    bump(q, a + 32);
    a[0] = 1;
    clFlush(q);
    clSVMFree(context, a); // expect: unsynchronized-transfer
}

void freed_by_the_queue_too(void) {
    cl_command_queue q = queue(0);
    void *a = allocate(0);
    bump(q, a);
    clEnqueueSVMFree(q, 1, &a, NULL, NULL, NO_EVENTS);
    clFinish(q);
    clSVMFree(context, a); // expect: use-after-release
}

void freed_in_other_ways(void) {
    int *a = allocate(0), *b = allocate(0);
    free(a); // expect: api-misuse
    clSVMFree(context, b + 1); // expect: api-misuse
}

void atomics_on_coarse_memory(void) {
    clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 64, 0); // expect: buffer-flags
}
