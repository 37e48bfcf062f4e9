// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

struct grid { int width, height; };

static cl_mem sized(size_t bytes) { return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL); }

void buffer_in_elements(size_t count, const float *data) {
    clEnqueueWriteBuffer(queue(0), sized(count), CL_TRUE, 0, count * sizeof(float), data, NO_EVENTS); // expect: buffer-size
}

void buffer_of_floats_read_as_doubles(const struct grid *grid, double *data) {
    cl_mem cells = sized(sizeof(float) * grid->width * grid->height);
    size_t bytes = (size_t)grid->height * grid->width;
    bytes *= sizeof(double);
    clEnqueueReadBuffer(queue(0), cells, CL_TRUE, 0, bytes, data, NO_EVENTS); // expect: buffer-size
}

void one_more_than_there_is(int rows, const int *starts) {
    clEnqueueWriteBuffer(queue(0), sized(rows * 4), CL_TRUE, 0, (rows + 1) * 4, starts, NO_EVENTS); // expect: buffer-size
}

void second_half_of_half(size_t bytes) {
    clEnqueueCopyBuffer(queue(0), sized(bytes), sized(bytes), 0, bytes, bytes, NO_EVENTS); // expect: buffer-size
}

void rounded_transfer(size_t count, size_t group, float *data) {
    size_t rounded = (count + group - 1) / group * group;
    cl_mem exact = sized(count * 4);
    clEnqueueReadBuffer(queue(0), exact, CL_TRUE, 0, rounded * 4, data, NO_EVENTS); // expect: buffer-size
}

void rounded_by_a_mask(unsigned count) {
    float *data = malloc(count * sizeof *data);
    size_t bytes = ((count + 63) & ~63u) * sizeof *data;
    clEnqueueReadBuffer(queue(0), sized(bytes), CL_TRUE, 0, bytes, data, NO_EVENTS); // expect: buffer-size
}

void host_memory_in_elements(void) {
    int count = unknown();
    float *data = malloc(count);
    filled(data, count * sizeof(float)); // expect: buffer-size
}
