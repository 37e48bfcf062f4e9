// runner/worker/memory.c: makes, fills and reads buffers, images and samplers.
#include "runner/worker/steps.h"

static const size_t origin[3] = {0, 0, 0};

static DeviceObject *empty_slot(WorkerSession *session, const Message *step) {
    DeviceObject *object = &session->objects[step->header.slot];
    if (object->memory)
        clReleaseMemObject(object->memory);
    if (object->sampler)
        clReleaseSampler(object->sampler);
    *object = (DeviceObject){0};
    return object;
}

// NULL, and a refusal, if there is none.
static cl_mem memory_at(const WorkerSession *session, uint64_t slot, Message *record) {
    cl_mem memory = slot < SLOT_COUNT ? session->objects[slot].memory : NULL;
    if (!memory)
        record_say(record, RECORD_REFUSED, "the slot holds no buffer");
    return memory;
}

// Waiting here charges the time, and any failure, to the step that caused it.
static void finish(WorkerSession *session, Message *record, cl_int status, const char *call) {
    if (record_check(record, status, call))
        record_check(record, clFinish(session->queue), call);
}

void step_buffer(WorkerSession *session, const Message *step, Message *record) {
    const BufferSpan *span = step->parts[0];
    DeviceObject *object = empty_slot(session, step);
    cl_int status = CL_SUCCESS;
    object->memory = clCreateBuffer(session->context, CL_MEM_READ_WRITE, span->size, NULL, &status);
    record_check(record, status, "clCreateBuffer");
}

static void measure_image(DeviceObject *image, const ImageLayout *layout) {
    const uint64_t sizes[] = {layout->width, layout->height, layout->depth, layout->array_size};
    image->region[0] = image->region[1] = image->region[2] = 1;
    clGetImageInfo(image->memory, CL_IMAGE_ELEMENT_SIZE, sizeof(size_t), &image->image_bytes, NULL);
    for (size_t i = 0, axis = 0; i < sizeof sizes / sizeof sizes[0] && axis < 3; i++) {
        if (sizes[i] == 0)
            continue;
        image->region[axis++] = sizes[i];
        image->image_bytes *= sizes[i];
    }
}

void step_image(WorkerSession *session, const Message *step, Message *record) {
    const ImageLayout *layout = step->parts[0];
    const cl_image_format format = {(cl_channel_order)layout->channel_order,
                                    (cl_channel_type)layout->channel_type};
    const cl_image_desc description = {
        .image_type = (cl_mem_object_type)layout->type,
        .image_width = layout->width,
        .image_height = layout->height,
        .image_depth = layout->depth,
        .image_array_size = layout->array_size,
    };
    DeviceObject *image = empty_slot(session, step);
    cl_int status = CL_SUCCESS;
    image->memory = clCreateImage(session->context, CL_MEM_READ_WRITE, &format, &description, NULL, &status);
    if (!record_check(record, status, "clCreateImage"))
        return;

    measure_image(image, layout);
    if (step->header.sizes[1] == image->image_bytes)
        record_check(record,
                     clEnqueueWriteImage(session->queue, image->memory, CL_TRUE, origin, image->region, 0, 0,
                                         step->parts[1], 0, NULL, NULL),
                     "clEnqueueWriteImage");
    else if (step->header.sizes[1] != 0)
        record_say(record, RECORD_REFUSED, "the pixels do not fit the image");
}

void step_sampler(WorkerSession *session, const Message *step, Message *record) {
    const SamplerModes *modes = step->parts[0];
    DeviceObject *object = empty_slot(session, step);
    cl_int status = CL_SUCCESS;
    object->sampler =
        clCreateSampler(session->context, modes->is_normalized, modes->addressing, modes->filter, &status);
    record_check(record, status, "clCreateSampler");
}

void step_write(WorkerSession *session, const Message *step, Message *record) {
    const BufferSpan *span = step->parts[0];
    cl_mem buffer = memory_at(session, step->header.slot, record);
    if (span->size != step->header.sizes[1])
        record_say(record, RECORD_REFUSED, "the bytes do not fit their span");
    else if (buffer && span->size > 0)
        finish(session, record,
               clEnqueueWriteBuffer(session->queue, buffer, CL_TRUE, span->offset, span->size, step->parts[1],
                                    0, NULL, NULL),
               "clEnqueueWriteBuffer");
}

void step_fill(WorkerSession *session, const Message *step, Message *record) {
    const BufferSpan *span = step->parts[0];
    cl_mem buffer = memory_at(session, step->header.slot, record);
    if (buffer && span->size > 0)
        finish(session, record,
               clEnqueueFillBuffer(session->queue, buffer, step->parts[1], step->header.sizes[1],
                                   span->offset, span->size, 0, NULL, NULL),
               "clEnqueueFillBuffer");
}

void step_copy(WorkerSession *session, const Message *step, Message *record) {
    const CopySpan *span = step->parts[0];
    cl_mem source = memory_at(session, span->source_slot, record);
    cl_mem destination = memory_at(session, step->header.slot, record);
    if (source && destination && span->size > 0)
        finish(session, record,
               clEnqueueCopyBuffer(session->queue, source, destination, span->source_offset, span->offset,
                                   span->size, 0, NULL, NULL),
               "clEnqueueCopyBuffer");
}

void step_read(WorkerSession *session, const Message *step, Message *record) {
    const BufferSpan *span = step->parts[0];
    const DeviceObject *object = &session->objects[step->header.slot];
    if (!memory_at(session, step->header.slot, record))
        return;
    if (object->image_bytes > 0)
        record_check(record,
                     clEnqueueReadImage(session->queue, object->memory, CL_TRUE, origin, object->region, 0, 0,
                                        record_allocate(record, 0, object->image_bytes), 0, NULL, NULL),
                     "clEnqueueReadImage");
    else if (span->size > 0)
        record_check(record,
                     clEnqueueReadBuffer(session->queue, object->memory, CL_TRUE, span->offset, span->size,
                                         record_allocate(record, 0, span->size), 0, NULL, NULL),
                     "clEnqueueReadBuffer");
}
