// An OpenCL layer that records each call of the API table, and passes it on unchanged.
//
// One wrapper serves every call. On the 64-bit Linux ABIs each integer or pointer argument takes one register
// or one stack slot, and the caller cleans up, so passing on more words than a function takes is harmless.
#include "runner/layer/capture.h"
#include "runner/layer/writer.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_layer.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

_Static_assert(sizeof(Word) == sizeof(uint64_t) && API_MAX_PARAMS == 14,
               "the wrapper passes 14 words of 64 bits");

#define WORDS(prefix)                                                                                        \
    prefix a, prefix b, prefix c, prefix d, prefix e, prefix f, prefix g, prefix h, prefix i, prefix j,      \
        prefix k, prefix l, prefix m, prefix n
typedef Word (*AnyCall)(WORDS(Word));

typedef struct {
    AnyCall next; // The next layer's function, or the driver's.
    CapturePlan plan;
    int status_out, event_out; // Positions, or -1.
} Entry;

enum {
#define API(function, ...) ENTRY_##function,
#include "analyzer/host/api.def"
    ENTRY_COUNT
};

static Entry entries[ENTRY_COUNT];
static cl_icd_dispatch own_table;
static const cl_icd_dispatch *next_table;

// Their order is the driver's choice, so each is asked for its name and recorded as if made alone.
static void record_each_kernel(cl_program program, const cl_kernel *kernels, cl_uint room) {
    const Entry *create = &entries[ENTRY_clCreateKernel];
    size_t count = 0;
    next_table->clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    for (size_t i = 0; kernels && i < count && i < room; i++) {
        char name[1024] = "";
        next_table->clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        capture_call(&create->plan, (Word[API_MAX_PARAMS]){(Word)program, *name ? (Word)name : 0});
        capture_return(CL_SUCCESS, (Word)kernels[i], 0);
    }
}

static Word intercept(const Entry *entry, const Word *x) {
    capture_call(&entry->plan, x);
    const Word value =
        entry->next(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12], x[13]);

    const ApiAction action = entry->plan.call->action;
    cl_int status = action == API_SVM_FREE ? CL_SUCCESS : (cl_int)value;
    if (entry->status_out >= 0 || action == API_SVM_ALLOC)
        status = value ? CL_SUCCESS : CL_INVALID_VALUE;
    const Word *event =
        entry->event_out >= 0 && status == CL_SUCCESS ? word_pointer(x[entry->event_out]) : NULL;
    capture_return(status, value, event ? *event : 0);

    if (entry == &entries[ENTRY_clCreateKernelsInProgram] && status == CL_SUCCESS)
        record_each_kernel(word_pointer(x[0]), (const cl_kernel *)word_pointer(x[2]), (cl_uint)x[1]);
    return value;
}

#define API(function, ...)                                                                                   \
    static Word wrap_##function(WORDS(Word)) {                                                               \
        return intercept(&entries[ENTRY_##function], (const Word[]){WORDS()});                               \
    }
#include "analyzer/host/api.def"

static void *note_extension(const char *name, void *address) {
    if (address) {
        Record record;
        record_begin(&record, RECORD_EXTENSION, 0);
        record_blob(&record, name, strlen(name));
        record_send(&record);
    }
    return address;
}

static void *get_extension(const char *name) {
    return note_extension(name, next_table->clGetExtensionFunctionAddress(name));
}

static void *get_platform_extension(cl_platform_id platform, const char *name) {
    return note_extension(name, next_table->clGetExtensionFunctionAddressForPlatform(platform, name));
}

// `slot` is the function's offset in a dispatch table, which an old loader's may be too short to have.
static void install(uint16_t number, size_t slot, AnyCall wrapper, size_t table_size) {
    if (slot >= table_size)
        return;
    Entry *entry = &entries[number];
    entry->plan = capture_plan(number);
    entry->status_out = api_position(entry->plan.call, ROLE_STATUS_OUT);
    entry->event_out = api_position(entry->plan.call, ROLE_EVENT_OUT);
    memcpy((void *)&entry->next, (const char *)next_table + slot, sizeof(AnyCall));
    if (entry->next)
        memcpy((char *)&own_table + slot, (void *)&wrapper, sizeof(AnyCall));
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    // A second loader in one process would make the first one's calls go round in a circle.
    if (next_table || !writer_open())
        return CL_INVALID_OPERATION;
    const size_t offered = num_entries * sizeof(AnyCall);
    const size_t table_size = offered < sizeof own_table ? offered : sizeof own_table;
    next_table = target_dispatch;
    memcpy(&own_table, target_dispatch, table_size);

#define API(function, ...)                                                                                   \
    install(ENTRY_##function, offsetof(cl_icd_dispatch, function), wrap_##function, table_size);
#include "analyzer/host/api.def"
    own_table.clGetExtensionFunctionAddress = get_extension;
    own_table.clGetExtensionFunctionAddressForPlatform = get_platform_extension;

    *layer_dispatch_ret = &own_table;
    *num_entries_ret = (cl_uint)(table_size / sizeof(AnyCall));
    return CL_SUCCESS;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "clcheck";
    const bool asks_version = param_name == CL_LAYER_API_VERSION;
    const size_t size = asks_version ? sizeof version : sizeof name;
    if ((!asks_version && param_name != CL_LAYER_NAME) || (param_value && param_value_size < size))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, asks_version ? (const void *)&version : name, size);
    if (param_value_size_ret)
        *param_value_size_ret = size;
    return CL_SUCCESS;
}
