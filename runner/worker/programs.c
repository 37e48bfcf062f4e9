// runner/worker/programs.c: builds programs and launches their kernels.
#include "runner/worker/steps.h"

#include <string.h>

enum { POLL_MICROSECONDS = 200 };

// NULL if the step has no binary, or one that this driver does not take.
static cl_program build_binary(const WorkerSession *session, const Message *step) {
    const size_t size = step->header.sizes[BUILD_BINARY];
    const unsigned char *binary = step->parts[BUILD_BINARY];
    if (size == 0)
        return NULL;
    cl_program program =
        clCreateProgramWithBinary(session->context, 1, &session->device, &size, &binary, NULL, NULL);
    if (program &&
        clBuildProgram(program, 1, &session->device, step->parts[BUILD_OPTIONS], NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

static void record_log(const WorkerSession *session, cl_program program, Message *record) {
    size_t size = 0;
    clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    if (size <= 1)
        return;
    char *log = record_allocate(record, 0, size);
    clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    record->header.sizes[0] = strlen(log);
}

static cl_program build_source(const WorkerSession *session, const Message *step, Message *record) {
    const char *source = step->parts[BUILD_SOURCE];
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(session->context, 1, &source, NULL, &status);
    if (!record_check(record, status, "clCreateProgramWithSource"))
        return NULL;

    status = clBuildProgram(program, 1, &session->device, step->parts[BUILD_OPTIONS], NULL, NULL);
    const bool built = record_check(record, status, "clBuildProgram");
    record_log(session, program, record);
    if (built)
        return program;
    clReleaseProgram(program);
    return NULL;
}

void step_build(WorkerSession *session, const Message *step, Message *record) {
    cl_program *program = &session->programs[step->header.slot];
    if (*program)
        clReleaseProgram(*program);
    *program = build_binary(session, step);
    if (!*program)
        *program = build_source(session, step, record);
}

// NULL, and a refusal, if there is none.
static cl_program program_of(const WorkerSession *session, const Message *step, Message *record) {
    cl_program program = session->programs[step->header.slot];
    if (!program)
        record_say(record, RECORD_REFUSED, "the slot holds no program");
    return program;
}

void step_binary(WorkerSession *session, const Message *step, Message *record) {
    cl_program program = program_of(session, step, record);
    if (!program)
        return;
    size_t size = 0;
    cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (status == CL_SUCCESS) {
        void *binary = record_allocate(record, 0, size);
        status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL);
    }
    record_check(record, status, "clGetProgramInfo");
}

static cl_int set_object(cl_kernel kernel, cl_uint index, const DeviceObject *object) {
    if (object->sampler)
        return clSetKernelArg(kernel, index, sizeof(cl_sampler), (const void *)&object->sampler);
    if (object->memory)
        return clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&object->memory);
    return CL_INVALID_MEM_OBJECT;
}

// `used` counts the bytes of the step's values that earlier arguments took.
static cl_int set_argument(const WorkerSession *session, cl_kernel kernel, const Message *step, cl_uint index,
                           uint64_t *used) {
    const StepArgument *argument = (const StepArgument *)step->parts[LAUNCH_ARGUMENTS] + index;
    const char *value = (const char *)step->parts[LAUNCH_VALUES] + *used;
    switch ((StepArgumentKind)argument->kind) {
    case ARGUMENT_VALUE:
        if (argument->size > step->header.sizes[LAUNCH_VALUES] - *used)
            return CL_INVALID_ARG_SIZE;
        *used += argument->size;
        return clSetKernelArg(kernel, index, argument->size, value);
    case ARGUMENT_SLOT:
        return argument->slot < SLOT_COUNT ? set_object(kernel, index, &session->objects[argument->slot])
                                           : CL_INVALID_MEM_OBJECT;
    case ARGUMENT_LOCAL:
        return clSetKernelArg(kernel, index, argument->size, NULL);
    case ARGUMENT_NULL:
        return clSetKernelArg(kernel, index, sizeof(cl_mem), NULL);
    }
    return CL_INVALID_ARG_VALUE;
}

static bool set_arguments(const WorkerSession *session, cl_kernel kernel, const Message *step,
                          Message *record) {
    uint64_t used = 0;
    for (cl_uint i = 0; i < step->header.sizes[LAUNCH_ARGUMENTS] / sizeof(StepArgument); i++)
        if (!record_check(record, set_argument(session, kernel, step, i, &used), "clSetKernelArg"))
            return false;
    return true;
}

// PoCL aborts on a kernel with too much local memory, where the specification asks for an error.
static bool fits_local_memory(const WorkerSession *session, cl_kernel kernel, Message *record) {
    cl_ulong needed = 0;
    cl_ulong available = 0;
    clGetKernelWorkGroupInfo(kernel, session->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof needed, &needed, NULL);
    clGetDeviceInfo(session->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof available, &available, NULL);
    if (needed <= available)
        return true;
    record_say(record, RECORD_REFUSED, "it needs %llu bytes of local memory, and the device has %llu",
               (unsigned long long)needed, (unsigned long long)available);
    return false;
}

static bool passes_gate(const WorkerSession *session, const Grid *grid, Message *record) {
    if (!grid->has_gate)
        return true;
    cl_mem gate = grid->gate_slot < SLOT_COUNT ? session->objects[grid->gate_slot].memory : NULL;
    uint32_t word = 0;
    const cl_int status =
        gate ? clEnqueueReadBuffer(session->queue, gate, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL)
             : CL_INVALID_MEM_OBJECT;
    if (word != 0)
        record_say(record, RECORD_SKIPPED, "the gate is shut");
    return record_check(record, status, "clEnqueueReadBuffer") && word == 0;
}

static uint64_t elapsed_nanoseconds(cl_event event) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return end > start ? end - start : 0;
}

// A CPU's driver may compile a kernel between taking its launch and starting it. That time is not the
// kernel's. A GPU's driver may never say that a kernel has started.
static void await_start(const WorkerSession *session, cl_event event, uint64_t limit) {
    const uint64_t setup_limit = MIN_SETUP_SECONDS * UINT64_C(1000000000);
    cl_device_type type = 0;
    clGetDeviceInfo(session->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (!(type & CL_DEVICE_TYPE_CPU) || limit == 0)
        return;
    limit_time(limit > setup_limit ? limit : setup_limit);
    clFlush(session->queue);
    cl_int state = CL_QUEUED;
    while (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ==
               CL_SUCCESS &&
           state > CL_RUNNING)
        usleep(POLL_MICROSECONDS);
    limit_time(limit);
}

static void run_kernel(const WorkerSession *session, cl_kernel kernel, const Message *step, Message *record) {
    const Grid *grid = step->parts[LAUNCH_GRID];
    const size_t global[] = {grid->global_size[0], grid->global_size[1], grid->global_size[2]};
    const size_t local[] = {grid->local_size[0], grid->local_size[1], grid->local_size[2]};
    const uint64_t *given = step->parts[LAUNCH_OFFSET];
    const bool has_offset = step->header.sizes[LAUNCH_OFFSET] == sizeof grid->global_size;
    size_t offset[3] = {0};
    for (unsigned d = 0; has_offset && d < 3; d++)
        offset[d] = given[d];
    cl_event event = NULL;
    const cl_int status = grid->dimensions > 3
                              ? CL_INVALID_WORK_DIMENSION
                              : clEnqueueNDRangeKernel(session->queue, kernel, (cl_uint)grid->dimensions,
                                                       has_offset ? offset : NULL, global,
                                                       local[0] ? local : NULL, 0, NULL, &event);
    if (!record_check(record, status, "clEnqueueNDRangeKernel"))
        return;
    await_start(session, event, step->header.nanoseconds);
    // This is how a GPU reports a bad address. Its context is of no more use.
    if (!record_check(record, clWaitForEvents(1, &event), "clWaitForEvents"))
        record->header.kind = RECORD_CRASHED;
    record->header.nanoseconds = elapsed_nanoseconds(event);
    clReleaseEvent(event);
}

void step_launch(WorkerSession *session, const Message *step, Message *record) {
    const Grid *grid = step->parts[LAUNCH_GRID];
    cl_program program = program_of(session, step, record);
    if (!program || !passes_gate(session, grid, record))
        return;
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, step->parts[LAUNCH_NAME], &status);
    if (!record_check(record, status, "clCreateKernel"))
        return;
    if (set_arguments(session, kernel, step, record) && fits_local_memory(session, kernel, record))
        run_kernel(session, kernel, step, record);
    clReleaseKernel(kernel);
}
