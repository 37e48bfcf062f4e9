// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

static int data[64];
static const size_t zero[3];

void two_kinds_of_access(void) {
    flagged(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY); // expect: buffer-flags
}

void copy_of_nothing(void) {
    flagged(CL_MEM_COPY_HOST_PTR); // expect: buffer-flags
}

void used_and_allocated(void) {
    clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 256, data, NULL); // expect: buffer-flags
}

void part_that_allows_more(void) {
    part(flagged(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE, 0, 128); // expect: buffer-flags
}

void read_and_invalidated(void) {
    cl_map_flags flags = CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION;
    clEnqueueMapBuffer(queue(0), buffer(), CL_TRUE, flags, 0, 256, NO_EVENTS, NULL); // expect: buffer-flags
}

void offset_passes_the_end(void) {
    clEnqueueReadBuffer(queue(0), buffer(), CL_TRUE, 128, 256, data, NO_EVENTS); // expect: buffer-size
}

void short_host_array(void) {
    int *few = malloc(64);
    clEnqueueReadBuffer(queue(0), buffer(), CL_TRUE, 0, 256, few, NO_EVENTS); // expect: buffer-size
}

void created_from_a_short_array(void) {
    filled(data, 64 * sizeof(double)); // expect: buffer-size
}

void copy_into_a_smaller_buffer(void) {
    clEnqueueCopyBuffer(queue(0), buffer(), filled(data, 64), 0, 0, 256, NO_EVENTS); // expect: buffer-size
}

void part_passes_the_end(void) {
    part(buffer(), 0, 128, 256); // expect: buffer-size
}

void rectangle_passes_the_end(void) {
    const size_t origin[] = {0, 5, 0}, region[] = {16, 4, 1};
    clEnqueueReadBufferRect(queue(0), buffer(), CL_TRUE, origin, zero, region, 32, 0, 0, 0, data, NO_EVENTS); // expect: buffer-size
}

void image_region_in_bytes(void) {
    const size_t region[] = {8 * 16, 1, 1};
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, region, 0, 0, data, NO_EVENTS); // expect: buffer-size
}

void image_larger_than_the_array(void) {
    const size_t region[] = {8, 4, 1};
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, region, 0, 0, data, NO_EVENTS); // expect: buffer-size
}

void shared_copy_passes_the_end(void) {
    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    clEnqueueSVMMemcpy(queue(0), CL_TRUE, shared, data, sizeof data, NO_EVENTS); // expect: buffer-size
}

void region_with_no_depth(void) {
    const size_t region[] = {8, 2, 0};
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, region, 0, 0, data, NO_EVENTS); // expect: api-misuse
}

void image_read_as_a_buffer(void) {
    clEnqueueReadBuffer(queue(0), image(0), CL_TRUE, 0, 256, data, NO_EVENTS); // expect: api-misuse
}

void copy_onto_itself(void) {
    cl_mem a = buffer();
    clEnqueueCopyBuffer(queue(0), a, a, 0, 64, 128, NO_EVENTS); // expect: api-misuse
}

void fill_counted_in_elements(void) {
    clEnqueueFillBuffer(queue(0), buffer(), data, sizeof(int), 0, 10, NO_EVENTS); // expect: api-misuse
}

void hidden_from_the_host(void) {
    cl_mem a = flagged(CL_MEM_HOST_WRITE_ONLY);
    clEnqueueReadBuffer(queue(0), a, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: api-misuse
}

void misaligned_part(void) {
    part(buffer(), 0, 40, 64); // expect: api-misuse
}

void empty_buffer(void) {
    filled(data, 0); // expect: api-misuse
}

void launch_while_mapped(void) {
    cl_command_queue q = queue(0);
    cl_mem in = buffer();
    int *p = clEnqueueMapBuffer(q, in, CL_TRUE, CL_MAP_WRITE, 0, 256, NO_EVENTS, NULL);
    p[0] = 1;
    launch(q, copier(in, buffer())); // expect: api-misuse
}

int used_after_unmap(void) {
    cl_command_queue q = queue(0);
    cl_mem a = buffer();
    int *p = clEnqueueMapBuffer(q, a, CL_TRUE, CL_MAP_READ, 0, 256, NO_EVENTS, NULL);
    int first = p[0];
    clEnqueueUnmapMemObject(q, a, p, NO_EVENTS);
    return first + p[1]; // expect: api-misuse
}

void written_through_a_read_map(void) {
    int *p = clEnqueueMapBuffer(queue(0), buffer(), CL_TRUE, CL_MAP_READ, 0, 256, NO_EVENTS, NULL);
    p[3] = 1; // expect: api-misuse
}

void buffer_of_another_context(void) {
    cl_context a = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_context b = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_mem mem = clCreateBuffer(b, 0, 256, NULL, NULL);
    clEnqueueReadBuffer(clCreateCommandQueue(a, device, 0, NULL), mem, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: api-misuse
}

void backing_is_freed(void) {
    int *staging = calloc(64, sizeof *staging);
    cl_mem a = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, staging, NULL);
    free(staging);
    launch(queue(0), bumper(a)); // expect: api-misuse
}

void handle_never_set(void) {
    cl_command_queue q;
    clFinish(q); // expect: api-misuse
}

void never_built(void) {
    const char *source = BUMP;
    cl_program p = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clCreateKernel(p, "k", NULL); // expect: api-misuse
}

void narrow_variable_with_the_right_size(void) {
    int most;
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &most, NULL); // expect: api-misuse
}
