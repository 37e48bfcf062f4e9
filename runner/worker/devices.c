// runner/worker/devices.c: finds, describes and opens devices. They are numbered across all platforms.
#include "runner/worker/steps.h"

#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256 };

typedef struct {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count;
} Devices;

static Devices find_devices(void) {
    Devices devices = {0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return devices;
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        const cl_uint room = MAX_DEVICES - devices.count;
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices.ids + devices.count, &count) ==
            CL_SUCCESS)
            devices.count += count < room ? count : room;
    }
    return devices;
}

static void describe_text(cl_device_id device, cl_device_info name, Message *record, DevicePart part) {
    size_t size = 0;
    clGetDeviceInfo(device, name, 0, NULL, &size);
    char *text = record_allocate(record, part, size);
    clGetDeviceInfo(device, name, size, text, NULL);
    record->header.sizes[part] = strlen(text);
}

static void describe_platform(cl_device_id device, Message *record) {
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    size_t size = 0;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &size);
    char *text = record_allocate(record, DEVICE_PLATFORM, size);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, text, NULL);
    record->header.sizes[DEVICE_PLATFORM] = strlen(text);
}

// A narrower number lands in the low bytes.
static uint64_t device_number(cl_device_id device, cl_device_info name) {
    uint64_t value = 0;
    clGetDeviceInfo(device, name, sizeof value, &value, NULL);
    return value;
}

static void describe(cl_device_id device, Message *record) {
    DeviceFacts *facts = record_allocate(record, DEVICE_FACTS, sizeof *facts);
    *facts = (DeviceFacts){
        .type = device_number(device, CL_DEVICE_TYPE),
        .max_group_size = device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .local_memory_bytes = device_number(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .global_memory_bytes = device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .compute_units = device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
    };
    describe_text(device, CL_DEVICE_NAME, record, DEVICE_NAME);
    describe_text(device, CL_DEVICE_VERSION, record, DEVICE_VERSION);
    describe_text(device, CL_DEVICE_EXTENSIONS, record, DEVICE_EXTENSIONS);
    describe_text(device, CL_DRIVER_VERSION, record, DEVICE_DRIVER);
    describe_platform(device, record);
}

static bool describe_numbered(const Devices *devices, uint64_t number, Message *record) {
    if (number >= devices->count) {
        record_say(record, RECORD_NO_DEVICE, "there is no such device");
        record->header.status = (int32_t)devices->count;
        return false;
    }
    describe(devices->ids[number], record);
    return true;
}

static bool is_named(cl_device_id device, const char *name) {
    Message about = {0};
    describe(device, &about);
    const bool matches =
        strcasestr(about.parts[DEVICE_NAME], name) || strcasestr(about.parts[DEVICE_PLATFORM], name);
    message_clear(&about);
    return matches;
}

// A number that no device has may still be part of a name, such as `4090`, unless it is short.
static uint64_t choose(const Devices *devices, const char *wanted) {
    const size_t length = strlen(wanted);
    if (strspn(wanted, "0123456789") == length) {
        const uint64_t number = strtoull(wanted, NULL, 10);
        if (number < devices->count || length <= 2)
            return number;
    }
    uint64_t number = 0;
    while (number < devices->count && !is_named(devices->ids[number], wanted))
        number++;
    return number;
}

void step_describe(WorkerSession *session, const Message *step, Message *record) {
    (void)session;
    const Devices devices = find_devices();
    describe_numbered(&devices, step->header.slot, record);
}

void step_open(WorkerSession *session, const Message *step, Message *record) {
    if (session->context) {
        record_say(record, RECORD_REFUSED, "a device is open already");
        return;
    }
    const Devices devices = find_devices();
    const uint64_t number = choose(&devices, step->parts[0]);
    if (!describe_numbered(&devices, number, record))
        return;

    cl_int status = CL_SUCCESS;
    session->device = devices.ids[number];
    session->context = clCreateContext(NULL, 1, &session->device, NULL, NULL, &status);
    if (!record_check(record, status, "clCreateContext"))
        return;
    session->queue =
        clCreateCommandQueue(session->context, session->device, CL_QUEUE_PROFILING_ENABLE, &status);
    record_check(record, status, "clCreateCommandQueue");
}
