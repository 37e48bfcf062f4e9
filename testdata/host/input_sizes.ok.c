// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

struct grid { int width, height; };

static cl_mem sized(size_t bytes) { return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL); }

void factors_in_another_order(const struct grid *grid, float *data) {
    cl_mem cells = sized(sizeof(float) * grid->width * grid->height);
    clEnqueueReadBuffer(queue(0), cells, CL_TRUE, 0, grid->height * (grid->width << 2), data, NO_EVENTS);
}

void another_count(size_t room, size_t count, const float *data) {
    clEnqueueWriteBuffer(queue(0), sized(room), CL_TRUE, 0, count * sizeof(float), data, NO_EVENTS);
}

void offset_that_may_be_zero(size_t bytes, size_t offset, const float *data) {
    clEnqueueWriteBuffer(queue(0), sized(bytes), CL_TRUE, offset, bytes, data, NO_EVENTS);
}

void count_that_has_changed(struct grid *grid, const float *data) {
    cl_mem row = sized(grid->width);
    elsewhere(grid);
    clEnqueueWriteBuffer(queue(0), row, CL_TRUE, 0, grid->width * sizeof(float), data, NO_EVENTS);
}

void count_turned_into_elements(size_t size, const float *data) {
    cl_mem samples = sized(size);
    size /= sizeof(float);
    clEnqueueWriteBuffer(queue(0), samples, CL_TRUE, 0, size * sizeof(float), data, NO_EVENTS);
}

void vectors_of_a_count_that_divides(size_t count, const float *data) {
    clEnqueueWriteBuffer(queue(0), sized(count / 4 * 16), CL_TRUE, 0, count * 4, data, NO_EVENTS);
}

void rounded_buffer(size_t count, size_t group, float *data) {
    cl_mem padded = sized((count + group - 1) / group * group * 4);
    clEnqueueReadBuffer(queue(0), padded, CL_TRUE, 0, count * 4, data, NO_EVENTS);
}

void rounded_count_in_a_fixed_buffer(size_t count, float *data) {
    clEnqueueReadBuffer(queue(0), buffer(), CL_TRUE, 0, (count + 3) / 4 * 16, data, NO_EVENTS);
}

void rows_one_by_one(const struct grid *grid, const char *data) {
    cl_mem cells = sized(grid->width * grid->height);
    for (int y = 0; y < grid->height; y++)
        clEnqueueWriteBuffer(queue(0), cells, CL_TRUE, y * grid->width, grid->width, data, NO_EVENTS);
}

void later_rows_if_there_are_any(int width, int height, const char *data) {
    cl_mem cells = sized(width * height);
    if (height > 100)
        clEnqueueWriteBuffer(queue(0), cells, CL_TRUE, 100 * width, width, data, NO_EVENTS);
}

void header_if_there_is_room(size_t bytes, const char *data) {
    cl_mem file = sized(bytes);
    if (bytes >= 1 << 20)
        clEnqueueWriteBuffer(queue(0), file, CL_TRUE, 0, 1 << 20, data, NO_EVENTS);
}

void grown_in_a_loop(size_t bytes, const char *data) {
    cl_mem space = sized(bytes);
    while (unknown()) {
        bytes *= 2;
        space = sized(bytes);
    }
    clEnqueueWriteBuffer(queue(0), space, CL_TRUE, 0, bytes, data, NO_EVENTS);
}
