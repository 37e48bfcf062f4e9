// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

static const size_t zero[3] = {0};
static float pixels[8 * 4 * 4];

static cl_mem image_of(cl_image_format format, cl_image_desc shape) {
    return clCreateImage(context, 0, &format, &shape, NULL, NULL);
}

void interleaved_columns(void) {
    const size_t to[] = {8, 1, 0}, region[] = {8, 3, 1};
    cl_mem a = buffer();
    clEnqueueCopyBufferRect(queue(0), a, a, zero, to, region, 16, 0, 16, 0, NO_EVENTS);
}

void rows_meet_across_sub_buffers(void) {
    const size_t region[] = {16, 4, 1};
    cl_mem whole = clCreateBuffer(context, 0, 1024, NULL, NULL);
    clEnqueueCopyBufferRect(queue(0), part(whole, 0, 0, 256), part(whole, 0, 128, 256), zero, zero, region, 32, 0, 16, 0, NO_EVENTS);
}

void pitch_in_elements(void) {
    const size_t region[] = {32, 4, 1};
    clEnqueueReadBufferRect(queue(0), buffer(), CL_TRUE, zero, zero, region, 32, 0, 0, 0, pixels, NO_EVENTS);
}

void slice_pitch_counts_rows(void) {
    const size_t region[] = {16, 2, 2};
    clEnqueueWriteBufferRect(queue(0), buffer(), CL_TRUE, zero, zero, region, 0, 0, 16, 32, pixels, NO_EVENTS);
}

void image_onto_itself(void) {
    const size_t to[] = {4, 1, 0}, region[] = {4, 2, 1};
    cl_mem a = image(0);
    clEnqueueCopyImage(queue(0), a, a, zero, to, region, NO_EVENTS);
}

void formats_differ(void) {
    const size_t region[] = {8, 4, 1};
    cl_mem other = image_of((cl_image_format){CL_RGBA, CL_FLOAT}, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 8, 4});
    clEnqueueCopyImage(queue(0), image(0), other, zero, zero, region, NO_EVENTS);
}

void buffer_too_short_for_the_image(void) {
    const size_t region[] = {8, 2, 1};
    clEnqueueCopyBufferToImage(queue(0), buffer(), image(0), 0, zero, region, NO_EVENTS);
}

void image_pitches(void) {
    const size_t region[] = {8, 4, 1}, flat[] = {8, 4, 1};
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, region, 128, 0, pixels, NO_EVENTS);
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, region, 0, 0, pixels, NO_EVENTS);
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, region, 0, 0, pixels, NO_EVENTS);
    clEnqueueReadImage(queue(0), image(0), CL_TRUE, zero, flat, 0, 0, pixels, NO_EVENTS);
}

void mip_levels(void) {
    cl_mem a = image_of((cl_image_format){CL_R, CL_FLOAT}, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 8, 8, .num_mip_levels = 3});
    const size_t last[] = {0, 0, 2}, second[] = {0, 0, 1}, small[] = {1, 1, 1}, half[] = {4, 4, 1};
    clEnqueueReadImage(queue(0), a, CL_TRUE, last, small, 0, 0, pixels, NO_EVENTS);
    clEnqueueReadImage(queue(0), a, CL_TRUE, second, half, 0, 0, pixels, NO_EVENTS);
}

void descriptors(void) {
    const cl_image_format format = {CL_R, CL_FLOAT}, other = {CL_R, CL_FLOAT};
    const cl_image_desc untyped = {CL_MEM_OBJECT_IMAGE1D, 8}, flat = {CL_MEM_OBJECT_IMAGE3D, 8, 8, 2};
    const cl_image_desc on_buffer = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 64, .buffer = buffer()};
    clCreateImage(context, 0, &format, &untyped, NULL, NULL);
    clCreateImage(context, 0, &format, &flat, NULL, NULL);
    clCreateImage(context, 0, &format, &on_buffer, NULL, NULL);
    clCreateImage2D(context, 0, &other, 8, 8, 0, NULL, NULL);
    clCreateImage2D(context, 0, &format, 8, 8, 0, NULL, NULL);
    clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 8, 8, 64, pixels, NULL);
}
