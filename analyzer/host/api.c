#include "analyzer/host/api.h"

#include <glib.h>

// The parameters with which most commands, and all queries, end.
#define EVENTS ROLE_WAIT_COUNT, ROLE_WAIT_LIST, ROLE_EVENT_OUT
#define ANSWER ROLE_QUERY, ROLE_SIZE, ROLE_HOST_OUT, ROLE_OUT

#define CALL(function, what, ...)                                                                            \
    {                                                                                                        \
        .name = #function, .action = (what), .params = { __VA_ARGS__ }                                       \
    }
#define CREATE(function, kind, ...)                                                                          \
    {                                                                                                        \
        .name = #function, .action = API_CREATE, .makes = (kind), .params = { __VA_ARGS__, ROLE_STATUS_OUT } \
    }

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

    CREATE(clCreateContext, OBJECT_CONTEXT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateContextFromType, OBJECT_CONTEXT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateCommandQueue, OBJECT_QUEUE, ROLE_PARENT, ROLE_OTHER, ROLE_FLAGS),
    CREATE(clCreateCommandQueueWithProperties, OBJECT_QUEUE, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateBuffer, OBJECT_MEM, ROLE_PARENT, ROLE_FLAGS, ROLE_SIZE, ROLE_HOST_IN),
    CREATE(clCreateBufferWithProperties, OBJECT_MEM, ROLE_PARENT, ROLE_OTHER, ROLE_FLAGS, ROLE_SIZE,
           ROLE_HOST_IN),
    CREATE(clCreateSubBuffer, OBJECT_MEM, ROLE_PARENT, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateImage, OBJECT_MEM, ROLE_PARENT, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER, ROLE_HOST_IN),
    CREATE(clCreateImage2D, OBJECT_MEM, ROLE_PARENT, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER,
           ROLE_OTHER, ROLE_HOST_IN),
    CREATE(clCreateImage3D, OBJECT_MEM, ROLE_PARENT, ROLE_FLAGS, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER,
           ROLE_OTHER, ROLE_OTHER, ROLE_OTHER, ROLE_HOST_IN),
    CREATE(clCreateSampler, OBJECT_SAMPLER, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateSamplerWithProperties, OBJECT_SAMPLER, ROLE_PARENT, ROLE_OTHER),
    CREATE(clCreateUserEvent, OBJECT_EVENT, ROLE_PARENT),
    CREATE(clCreateProgramWithSource, OBJECT_PROGRAM, ROLE_PARENT, ROLE_SOURCE_COUNT, ROLE_SOURCE,
           ROLE_SOURCE_LENGTHS),
    CREATE(clCreateProgramWithBinary, OBJECT_PROGRAM, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER, ROLE_OTHER,
           ROLE_OTHER, ROLE_OUT),
    CREATE(clCreateProgramWithIL, OBJECT_PROGRAM, ROLE_PARENT, ROLE_OTHER, ROLE_OTHER),
    CREATE(clCreateKernel, OBJECT_KERNEL, ROLE_PARENT, ROLE_NAME),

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

    CALL(clBuildProgram, API_BUILD, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OPTIONS, ROLE_OTHER,
         ROLE_OTHER),
    CALL(clSetKernelArg, API_SET_ARG, ROLE_SUBJECT, ROLE_INDEX, ROLE_SIZE, ROLE_VALUE),
    CALL(clSetKernelArgSVMPointer, API_SET_SVM_ARG, ROLE_SUBJECT, ROLE_INDEX, ROLE_OTHER),

    CALL(clEnqueueNDRangeKernel, API_LAUNCH, ROLE_QUEUE, ROLE_SUBJECT, ROLE_DIMENSIONS, ROLE_GLOBAL_OFFSET,
         ROLE_GLOBAL_SIZE, ROLE_LOCAL_SIZE, EVENTS),
    CALL(clEnqueueTask, API_LAUNCH, ROLE_QUEUE, ROLE_SUBJECT, EVENTS),
    CALL(clEnqueueReadBuffer, API_READ, ROLE_QUEUE, ROLE_SUBJECT, ROLE_BLOCKING, ROLE_OFFSET, ROLE_SIZE,
         ROLE_HOST_OUT, EVENTS),
    CALL(clEnqueueWriteBuffer, API_WRITE, ROLE_QUEUE, ROLE_SUBJECT, ROLE_BLOCKING, ROLE_OFFSET, ROLE_SIZE,
         ROLE_HOST_IN, EVENTS),
    CALL(clEnqueueReadImage, API_READ, ROLE_QUEUE, ROLE_SUBJECT, ROLE_BLOCKING, ROLE_OTHER, ROLE_OTHER,
         ROLE_OTHER, ROLE_OTHER, ROLE_HOST_OUT, EVENTS),
    CALL(clEnqueueWriteImage, API_WRITE, ROLE_QUEUE, ROLE_SUBJECT, ROLE_BLOCKING, ROLE_OTHER, ROLE_OTHER,
         ROLE_OTHER, ROLE_OTHER, ROLE_HOST_IN, EVENTS),
    CALL(clEnqueueCopyBuffer, API_COPY, ROLE_QUEUE, ROLE_SUBJECT, ROLE_TARGET, ROLE_OFFSET,
         ROLE_TARGET_OFFSET, ROLE_SIZE, EVENTS),
    CALL(clEnqueueFillBuffer, API_FILL, ROLE_QUEUE, ROLE_SUBJECT, ROLE_OTHER, ROLE_OTHER, ROLE_OFFSET,
         ROLE_SIZE, EVENTS),
    CALL(clEnqueueMapBuffer, API_MAP, ROLE_QUEUE, ROLE_SUBJECT, ROLE_BLOCKING, ROLE_FLAGS, ROLE_OFFSET,
         ROLE_SIZE, EVENTS, ROLE_STATUS_OUT),
    CALL(clEnqueueUnmapMemObject, API_UNMAP, ROLE_QUEUE, ROLE_SUBJECT, ROLE_HOST_IN, EVENTS),
    CALL(clEnqueueMarker, API_MARKER, ROLE_QUEUE, ROLE_EVENT_OUT),
    CALL(clEnqueueMarkerWithWaitList, API_MARKER, ROLE_QUEUE, EVENTS),
    CALL(clEnqueueBarrier, API_BARRIER, ROLE_QUEUE),
    CALL(clEnqueueBarrierWithWaitList, API_BARRIER, ROLE_QUEUE, EVENTS),
    CALL(clFlush, API_FLUSH, ROLE_QUEUE),
    CALL(clFinish, API_FINISH, ROLE_QUEUE),
    CALL(clWaitForEvents, API_WAIT, ROLE_WAIT_COUNT, ROLE_WAIT_LIST),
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

unsigned api_param_count(const ApiCall *call) {
    const int end = api_position(call, ROLE_END);
    return end < 0 ? API_MAX_PARAMS : (unsigned)end;
}

int api_position(const ApiCall *call, Role role) {
    for (int i = 0; i < API_MAX_PARAMS; i++)
        if (call->params[i] == role)
            return i;
    return -1;
}
