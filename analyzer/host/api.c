#include "analyzer/host/api.h"

#include <glib.h>

// The parameters with which most commands, and all queries, end.
#define EVENTS ROLE_WAIT_COUNT, ROLE_WAIT_LIST, ROLE_EVENT_OUT
#define ANSWER ROLE_QUERY, ROLE_SIZE, ROLE_HOST_OUT, ROLE_OUT

#define TARGET_PITCHES ROLE_TARGET_ROW_PITCH, ROLE_TARGET_SLICE_PITCH
#define RECTANGLES                                                                                           \
    ROLE_ORIGIN, ROLE_TARGET_ORIGIN, ROLE_REGION, ROLE_ROW_PITCH, ROLE_SLICE_PITCH, TARGET_PITCHES

#define CALL(function, what, ...)                                                                            \
    {                                                                                                        \
        .name = #function, .action = (what), .params = { __VA_ARGS__ }                                       \
    }
#define CREATE(function, kind, ...)                                                                          \
    {                                                                                                        \
        .name = #function, .action = API_CREATE, .makes = (kind), .params = { __VA_ARGS__, ROLE_STATUS_OUT } \
    }
#define CREATE_MEM(function, kind, ...)                                                                      \
    {                                                                                                        \
        .name = #function, .action = API_CREATE, .makes = OBJECT_MEM, .subject = (kind), .params = {         \
            ROLE_PARENT,                                                                                     \
            __VA_ARGS__,                                                                                     \
            ROLE_STATUS_OUT                                                                                  \
        }                                                                                                    \
    }
#define ON_MEM(function, what, kind, ...)                                                                    \
    {                                                                                                        \
        .name = #function, .action = (what), .subject = (kind), .params = {                                  \
            ROLE_QUEUE,                                                                                      \
            ROLE_SUBJECT,                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define COPY(function, from, to, ...)                                                                        \
    {                                                                                                        \
        .name = #function, .action = API_COPY, .subject = (from), .target = (to), .params = {                \
            ROLE_QUEUE,                                                                                      \
            ROLE_SUBJECT,                                                                                    \
            ROLE_TARGET,                                                                                     \
            __VA_ARGS__,                                                                                     \
            EVENTS                                                                                           \
        }                                                                                                    \
    }

const ApiCall api_host_read = CALL(read, API_HOST_READ, ROLE_HOST_IN, ROLE_SIZE);
const ApiCall api_host_write = CALL(write, API_HOST_WRITE, ROLE_HOST_IN, ROLE_SIZE);
const ApiCall api_host_free = CALL(free, API_HOST_FREE, ROLE_HOST_IN, ROLE_SIZE);
const ApiCall api_lose = CALL(lose, API_LOSE, ROLE_SUBJECT);
const ApiCall api_end = CALL(end, API_END, ROLE_END);
const ApiCall api_drop_status = CALL(drop_status, API_DROP_STATUS, ROLE_NAME);
const ApiCall api_count_args = CALL(count_args, API_COUNT_ARGS, ROLE_SUBJECT, ROLE_INDEX);
const ApiCall api_describe = CALL(describe, API_DESCRIBE, ROLE_SUBJECT, ROLE_HOST_IN);
const ApiCall api_enter = CALL(enter, API_ENTER, ROLE_END);
const ApiCall api_escape = CALL(escape, API_ESCAPE, ROLE_SUBJECT);
const ApiCall api_offer = CALL(offer, API_OFFER, ROLE_SOURCE);
const ApiCall api_recall = CALL(recall, API_RECALL, ROLE_CHOICES);

static const ApiCall calls[] = {
    CALL(clGetPlatformIDs, API_QUERY, ROLE_OTHER, ROLE_OUT, ROLE_OUT),
    CALL(clGetDeviceIDs, API_QUERY, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OUT, ROLE_OUT),
    CALL(clGetPlatformInfo, API_QUERY, ROLE_OTHER, ANSWER),
    CALL(clGetDeviceInfo, API_QUERY, ROLE_OTHER, ANSWER),
    CALL(clGetContextInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetCommandQueueInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetMemObjectInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetImageInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetSamplerInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetProgramInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetKernelInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetEventInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetEventProfilingInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetProgramBuildInfo, API_QUERY, ROLE_SUBJECT, ROLE_OTHER, ANSWER),
    CALL(clGetKernelArgInfo, API_QUERY, ROLE_SUBJECT, ROLE_OTHER, ANSWER),
    CALL(clGetKernelWorkGroupInfo, API_QUERY, ROLE_SUBJECT, ROLE_OTHER, ANSWER),
    CALL(clGetPipeInfo, API_QUERY, ROLE_SUBJECT, ANSWER),
    CALL(clGetKernelSubGroupInfo, API_QUERY, ROLE_SUBJECT, ROLE_OTHER, ROLE_QUERY, ROLE_OTHER, ROLE_OTHER,
         ROLE_SIZE, ROLE_HOST_OUT, ROLE_OUT),
    CALL(clGetSupportedImageFormats, API_QUERY, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OUT,
         ROLE_OUT),

    CREATE(clCreateContext, OBJECT_CONTEXT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateContextFromType, OBJECT_CONTEXT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateCommandQueue, OBJECT_QUEUE, ROLE_PARENT, ROLE_OTHER, ROLE_FLAGS),
    CREATE(clCreateCommandQueueWithProperties, OBJECT_QUEUE, ROLE_PARENT, ROLE_OTHER, ROLE_PROPERTIES),
    CREATE_MEM(clCreateBuffer, MEM_BUFFER, ROLE_FLAGS, ROLE_SIZE, ROLE_HOST_IN),
    CREATE_MEM(clCreateBufferWithProperties, MEM_BUFFER, ROLE_OTHER, ROLE_FLAGS, ROLE_SIZE, ROLE_HOST_IN),
    CREATE_MEM(clCreateSubBuffer, MEM_BUFFER, ROLE_FLAGS, ROLE_OTHER, ROLE_RANGE),
    CREATE_MEM(clCreateImage, MEM_IMAGE, ROLE_FLAGS, ROLE_FORMAT, ROLE_SHAPE, ROLE_HOST_IN),
    CREATE_MEM(clCreateImageWithProperties, MEM_IMAGE, ROLE_OTHER, ROLE_FLAGS, ROLE_FORMAT, ROLE_SHAPE,
               ROLE_HOST_IN),
    CREATE_MEM(clCreateImage2D, MEM_IMAGE, ROLE_FLAGS, ROLE_FORMAT, ROLE_WIDTH, ROLE_HEIGHT, ROLE_ROW_PITCH,
               ROLE_HOST_IN),
    CREATE_MEM(clCreateImage3D, MEM_IMAGE, ROLE_FLAGS, ROLE_FORMAT, ROLE_WIDTH, ROLE_HEIGHT, ROLE_DEPTH,
               ROLE_ROW_PITCH, ROLE_SLICE_PITCH, ROLE_HOST_IN),
    CREATE_MEM(clCreatePipe, MEM_PIPE, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE_MEM(clCreateFromGLBuffer, MEM_BUFFER, ROLE_FLAGS, ROLE_OTHER),
    CREATE_MEM(clCreateFromGLTexture, MEM_IMAGE, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE_MEM(clCreateFromGLTexture2D, MEM_IMAGE, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE_MEM(clCreateFromGLTexture3D, MEM_IMAGE, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE_MEM(clCreateFromGLRenderbuffer, MEM_IMAGE, ROLE_FLAGS, ROLE_OTHER),
    CREATE(clCreateSampler, OBJECT_SAMPLER, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateSamplerWithProperties, OBJECT_SAMPLER, ROLE_PARENT, ROLE_OTHER),
    CREATE(clCreateUserEvent, OBJECT_EVENT, ROLE_PARENT),
    CREATE(clCreateProgramWithSource, OBJECT_PROGRAM, ROLE_PARENT, ROLE_SOURCE_COUNT, ROLE_SOURCE,
           ROLE_SOURCE_LENGTHS),
    CREATE(clCreateProgramWithBinary, OBJECT_PROGRAM, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER,
           ROLE_OTHER, ROLE_OUT),
    CREATE(clCreateProgramWithIL, OBJECT_PROGRAM, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateProgramWithBuiltInKernels, OBJECT_PROGRAM, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER,
           ROLE_OTHER),
    CREATE(clLinkProgram, OBJECT_PROGRAM, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OBJECT_COUNT,
           ROLE_OBJECTS, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateKernel, OBJECT_KERNEL, ROLE_PARENT, ROLE_NAME),
    CREATE(clCloneKernel, OBJECT_KERNEL, ROLE_PARENT),
    // The order of its kernels is the driver's choice. Whoever learns it sends a clCreateKernel for each.
    CALL(clCreateKernelsInProgram, API_OTHER, ROLE_SUBJECT, ROLE_OTHER, ROLE_OUT, ROLE_OUT),

    CALL(clRetainContext, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseContext, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainCommandQueue, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseCommandQueue, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainMemObject, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseMemObject, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainSampler, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseSampler, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainProgram, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseProgram, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainKernel, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseKernel, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainEvent, API_RETAIN, ROLE_SUBJECT),
    CALL(clReleaseEvent, API_RELEASE, ROLE_SUBJECT),
    CALL(clRetainDevice, API_OTHER, ROLE_OTHER),
    CALL(clReleaseDevice, API_OTHER, ROLE_OTHER),

    CALL(clBuildProgram, API_BUILD, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OPTIONS, ROLE_OTHER,
         ROLE_OTHER),
    CALL(clCompileProgram, API_COMPILE, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OPTIONS, ROLE_OBJECT_COUNT,
         ROLE_OBJECTS, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CALL(clSetProgramSpecializationConstant, API_OTHER, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CALL(clSetKernelArg, API_SET_ARG, ROLE_SUBJECT, ROLE_INDEX, ROLE_SIZE, ROLE_VALUE),
    CALL(clSetKernelArgSVMPointer, API_SET_SVM_ARG, ROLE_SUBJECT, ROLE_INDEX, ROLE_POINTER),
    CALL(clSetKernelExecInfo, API_OTHER, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),

    CALL(clEnqueueNDRangeKernel, API_LAUNCH, ROLE_QUEUE, ROLE_SUBJECT, ROLE_DIMENSIONS, ROLE_GLOBAL_OFFSET,
         ROLE_GLOBAL_SIZE, ROLE_LOCAL_SIZE, EVENTS),
    CALL(clEnqueueTask, API_LAUNCH, ROLE_QUEUE, ROLE_SUBJECT, EVENTS),

    ON_MEM(clEnqueueReadBuffer, API_READ, MEM_BUFFER, ROLE_BLOCKING, ROLE_OFFSET, ROLE_SIZE, ROLE_HOST_OUT,
           EVENTS),
    ON_MEM(clEnqueueWriteBuffer, API_WRITE, MEM_BUFFER, ROLE_BLOCKING, ROLE_OFFSET, ROLE_SIZE, ROLE_HOST_IN,
           EVENTS),
    ON_MEM(clEnqueueReadBufferRect, API_READ, MEM_BUFFER, ROLE_BLOCKING, RECTANGLES, ROLE_HOST_OUT, EVENTS),
    ON_MEM(clEnqueueWriteBufferRect, API_WRITE, MEM_BUFFER, ROLE_BLOCKING, RECTANGLES, ROLE_HOST_IN, EVENTS),
    ON_MEM(clEnqueueReadImage, API_READ, MEM_IMAGE, ROLE_BLOCKING, ROLE_ORIGIN, ROLE_REGION, TARGET_PITCHES,
           ROLE_HOST_OUT, EVENTS),
    ON_MEM(clEnqueueWriteImage, API_WRITE, MEM_IMAGE, ROLE_BLOCKING, ROLE_ORIGIN, ROLE_REGION, TARGET_PITCHES,
           ROLE_HOST_IN, EVENTS),
    COPY(clEnqueueCopyBuffer, MEM_BUFFER, MEM_BUFFER, ROLE_OFFSET, ROLE_TARGET_OFFSET, ROLE_SIZE),
    COPY(clEnqueueCopyBufferRect, MEM_BUFFER, MEM_BUFFER, RECTANGLES),
    COPY(clEnqueueCopyImage, MEM_IMAGE, MEM_IMAGE, ROLE_ORIGIN, ROLE_TARGET_ORIGIN, ROLE_REGION),
    COPY(clEnqueueCopyImageToBuffer, MEM_IMAGE, MEM_BUFFER, ROLE_ORIGIN, ROLE_REGION, ROLE_TARGET_OFFSET),
    COPY(clEnqueueCopyBufferToImage, MEM_BUFFER, MEM_IMAGE, ROLE_OFFSET, ROLE_TARGET_ORIGIN, ROLE_REGION),
    ON_MEM(clEnqueueFillBuffer, API_FILL, MEM_BUFFER, ROLE_PATTERN, ROLE_PATTERN_SIZE, ROLE_OFFSET, ROLE_SIZE,
           EVENTS),
    ON_MEM(clEnqueueFillImage, API_FILL, MEM_IMAGE, ROLE_PATTERN, ROLE_ORIGIN, ROLE_REGION, EVENTS),
    ON_MEM(clEnqueueMapBuffer, API_MAP, MEM_BUFFER, ROLE_BLOCKING, ROLE_FLAGS, ROLE_OFFSET, ROLE_SIZE, EVENTS,
           ROLE_STATUS_OUT),
    ON_MEM(clEnqueueMapImage, API_MAP, MEM_IMAGE, ROLE_BLOCKING, ROLE_FLAGS, ROLE_ORIGIN, ROLE_REGION,
           ROLE_OUT, ROLE_OUT, EVENTS, ROLE_STATUS_OUT),
    ON_MEM(clEnqueueUnmapMemObject, API_UNMAP, MEM_UNKNOWN, ROLE_POINTER, EVENTS),
    CALL(clEnqueueMigrateMemObjects, API_MIGRATE, ROLE_QUEUE, ROLE_OBJECT_COUNT, ROLE_OBJECTS, ROLE_OTHER,
         EVENTS),
    CALL(clEnqueueAcquireGLObjects, API_MIGRATE, ROLE_QUEUE, ROLE_OBJECT_COUNT, ROLE_OBJECTS, EVENTS),
    CALL(clEnqueueReleaseGLObjects, API_MIGRATE, ROLE_QUEUE, ROLE_OBJECT_COUNT, ROLE_OBJECTS, EVENTS),

    CALL(clSVMAlloc, API_SVM_ALLOC, ROLE_PARENT, ROLE_FLAGS, ROLE_SIZE, ROLE_OTHER),
    CALL(clSVMFree, API_SVM_FREE, ROLE_PARENT, ROLE_POINTER),
    CALL(clEnqueueSVMMemcpy, API_COPY, ROLE_QUEUE, ROLE_BLOCKING, ROLE_HOST_OUT, ROLE_HOST_IN, ROLE_SIZE,
         EVENTS),
    CALL(clEnqueueSVMMemFill, API_FILL, ROLE_QUEUE, ROLE_HOST_OUT, ROLE_PATTERN, ROLE_PATTERN_SIZE, ROLE_SIZE,
         EVENTS),
    CALL(clEnqueueSVMMap, API_MAP, ROLE_QUEUE, ROLE_BLOCKING, ROLE_FLAGS, ROLE_POINTER, ROLE_SIZE, EVENTS),
    CALL(clEnqueueSVMUnmap, API_UNMAP, ROLE_QUEUE, ROLE_POINTER, EVENTS),
    CALL(clEnqueueSVMFree, API_MIGRATE, ROLE_QUEUE, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, EVENTS),
    CALL(clEnqueueSVMMigrateMem, API_MIGRATE, ROLE_QUEUE, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER,
         EVENTS),

    CALL(clEnqueueMarker, API_MARKER, ROLE_QUEUE, ROLE_EVENT_OUT),
    CALL(clEnqueueMarkerWithWaitList, API_MARKER, ROLE_QUEUE, EVENTS),
    CALL(clEnqueueBarrier, API_BARRIER, ROLE_QUEUE),
    CALL(clEnqueueBarrierWithWaitList, API_BARRIER, ROLE_QUEUE, EVENTS),
    CALL(clEnqueueWaitForEvents, API_BARRIER, ROLE_QUEUE, ROLE_WAIT_COUNT, ROLE_WAIT_LIST),
    CALL(clFlush, API_FLUSH, ROLE_QUEUE),
    CALL(clFinish, API_FINISH, ROLE_QUEUE),
    CALL(clWaitForEvents, API_WAIT, ROLE_WAIT_COUNT, ROLE_WAIT_LIST),
    CALL(clSetUserEventStatus, API_SIGNAL, ROLE_SUBJECT, ROLE_EXECUTION_STATUS),
    CALL(clSetEventCallback, API_CALLBACK, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CALL(clSetMemObjectDestructorCallback, API_CALLBACK, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER),
};

const ApiCall *api_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(calls[i].name, name))
            return &calls[i];
    return NULL;
}

const ApiCall *api_all(size_t *count) {
    *count = G_N_ELEMENTS(calls);
    return calls;
}

static bool is_transfer(const ApiCall *call) {
    return call->action == API_READ || call->action == API_WRITE || call->action == API_COPY ||
           call->action == API_FILL || call->action == API_MAP;
}

bool api_lends_memory(const ApiCall *call) {
    return is_transfer(call) || call->makes == OBJECT_MEM;
}

bool api_status_matters(const ApiCall *call) {
    return is_transfer(call) || call->action == API_CREATE || call->action == API_BUILD ||
           call->action == API_COMPILE || call->action == API_LAUNCH;
}
