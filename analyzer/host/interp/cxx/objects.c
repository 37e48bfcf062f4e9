// The bindings' calls that compile, link, copy and describe objects, and that set callbacks on them.
#include "analyzer/host/constants.h"
#include "analyzer/host/interp/cxx/bindings.h"

void request_set_build_arguments(BindingRequest *request, unsigned first) {
    static const Role roles[] = {ROLE_OPTIONS, ROLE_CALLBACK, ROLE_USER_DATA};
    for (unsigned i = 0; i < G_N_ELEMENTS(roles); i++)
        request_set_argument(request, roles[i], cxx_argument(request->cxx, first + i));
}

bool compile_program(const CxxCall *cxx, Value *result) {
    for (unsigned i = 1; i < cxx->count; i++)
        if (is_class(cxx->args[i].type, "std::vector"))
            return false; // It has headers or devices.
    BindingRequest request = request_new(cxx, "clCompileProgram");
    request_set_argument(&request, ROLE_SUBJECT, cxx->args[0]);
    request_set(&request, ROLE_OBJECT_COUNT, value_integer(0));
    request_set(&request, ROLE_OBJECTS, value_integer(0));
    request_set_build_arguments(&request, 1);
    *result = request_send(&request);
    return true;
}

// It takes two programs, or a vector of them.
bool link_programs(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const unsigned inputs = wrapper_kind(cxx->args[0].type) ? 2 : 1;
    const Value list = inputs == 2
                           ? memory_allocate(&machine->memory, (int64_t)2 * WORD_BYTES, value_unknown())
                           : sequence_data(machine, cxx->args[0]);
    for (unsigned i = 0; inputs == 2 && i < inputs; i++)
        word_set(machine, list, i, wrapper_get(machine, cxx_argument(cxx, i)));
    BindingRequest request = request_new(cxx, "clLinkProgram");
    request_set(&request, ROLE_OBJECT_COUNT,
                inputs == 2 ? value_integer(2) : sequence_count(machine, cxx->args[0]));
    request_set(&request, ROLE_OBJECTS, list);
    request_set_build_arguments(&request, inputs);
    request_set_argument(&request, ROLE_STATUS_OUT, cxx_argument(cxx, inputs + 3));
    *result = result_of_word(cxx, request_send(&request));
    return true;
}

bool create_kernels(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Value vector = cxx_value(cxx, 1);
    if (!value_is_address(vector) || cxx->args[1].type->kind != TYPE_POINTER)
        return false;
    const Type *type = cxx->args[1].type->element;
    const Value kernels = allocate_elements(machine, value_unknown(), value_unknown(), element_of(type));
    BindingRequest request = request_new(cxx, "clCreateKernelsInProgram");
    request_set_argument(&request, ROLE_SUBJECT, cxx->args[0]);
    request_set(&request, ROLE_ITEMS_OUT, kernels);
    *result = request_send(&request);
    object_destroy(cxx, vector, type);
    points_to_store(machine, (AbstractLocation){.object = vector.location.object, .offset = ANY_OFFSET}, type,
                    value_unknown());
    sequence_set(machine, vector, kernels, value_unknown());
    return true;
}

bool clone_kernel(const CxxCall *cxx, Value *result) {
    Value handle;
    if (!forward_call(cxx, "clCloneKernel", wrapper_get(cxx->machine, cxx->args[0]), 1, &handle))
        return false;
    *result = result_of_word(cxx, handle);
    return true;
}

bool set_callback(const CxxCall *cxx, Value *result) {
    static const char *const calls[OBJECT_SVM + 1] = {
        [OBJECT_CONTEXT] = "clSetContextDestructorCallback",
        [OBJECT_PROGRAM] = "clSetProgramReleaseCallback",
        [OBJECT_MEM] = "clSetMemObjectDestructorCallback",
        [OBJECT_EVENT] = "clSetEventCallback",
    };
    const char *call = calls[wrapper_kind(cxx->args[0].type)];
    return call && forward_call(cxx, call, wrapper_get(cxx->machine, cxx->args[0]), 1, result);
}

bool make_described_image(const CxxCall *cxx, Value *handle) {
    // The arguments after the context, the flags and the format. IMAGE_DESC_TYPE ends them.
    static const struct {
        const char *class_name;
        int64_t type;
        ImageDescField fields[IMAGE_DESC_FIELD_COUNT];
    } rows[] = {
        {"cl::Image1D", OCL_MEM_OBJECT_IMAGE1D, {IMAGE_DESC_WIDTH}},
        {"cl::Image1DBuffer", OCL_MEM_OBJECT_IMAGE1D_BUFFER, {IMAGE_DESC_WIDTH, IMAGE_DESC_MEMORY}},
        {"cl::Image1DArray",
         OCL_MEM_OBJECT_IMAGE1D_ARRAY,
         {IMAGE_DESC_ARRAY_SIZE, IMAGE_DESC_WIDTH, IMAGE_DESC_ROW_PITCH}},
        {"cl::Image2DArray",
         OCL_MEM_OBJECT_IMAGE2D_ARRAY,
         {IMAGE_DESC_ARRAY_SIZE, IMAGE_DESC_WIDTH, IMAGE_DESC_HEIGHT, IMAGE_DESC_ROW_PITCH,
          IMAGE_DESC_SLICE_PITCH}},
    };
    Machine *machine = cxx->machine;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!is_class(cxx->args[0].type, rows[i].class_name))
            continue;
        const Value desc =
            memory_allocate(&machine->memory, (int64_t)IMAGE_DESC_FIELD_COUNT * WORD_BYTES, value_integer(0));
        memory_store(&machine->memory, desc, type_int(sizeof(uint32_t), false), value_integer(rows[i].type));
        unsigned next = 4;
        for (const ImageDescField *field = rows[i].fields; *field != IMAGE_DESC_TYPE; field++, next++)
            word_set(machine, desc, *field,
                     *field == IMAGE_DESC_MEMORY ? wrapper_get(machine, cxx_argument(cxx, next))
                                                 : cxx_value(cxx, next));
        BindingRequest request = request_new(cxx, "clCreateImage");
        request_set_argument(&request, ROLE_PARENT, cxx->args[1]);
        request_set_argument(&request, ROLE_FLAGS, cxx->args[2]);
        request_set_argument(&request, ROLE_FORMAT, cxx->args[3]);
        request_set(&request, ROLE_IMAGE_DESC, desc);
        request_set(&request, ROLE_HOST_IN, value_integer(0));
        if (rows[i].type != OCL_MEM_OBJECT_IMAGE1D_BUFFER)
            request_set_argument(&request, ROLE_HOST_IN, cxx_argument(cxx, next++));
        request_set_argument(&request, ROLE_STATUS_OUT, cxx_argument(cxx, next));
        *handle = request_send(&request);
        return true;
    }
    return false;
}

static const char *query_call_of(const CxxCall *cxx) {
    static const struct {
        const char *classes, *member, *call;
    } rows[] = {
        {"cl::Platform", "getInfo", "clGetPlatformInfo"},
        {"cl::Device", "getInfo", "clGetDeviceInfo"},
        {"cl::Context", "getInfo", "clGetContextInfo"},
        {"cl::CommandQueue", "getInfo", "clGetCommandQueueInfo"},
        {"cl::Memory,cl::Buffer*,cl::Image*", "getInfo", "clGetMemObjectInfo"},
        {"cl::Image*", "getImageInfo", "clGetImageInfo"},
        {"cl::Program", "getInfo", "clGetProgramInfo"},
        {"cl::Program", "getBuildInfo", "clGetProgramBuildInfo"},
        {"cl::Kernel", "getInfo", "clGetKernelInfo"},
        {"cl::Kernel", "getArgInfo", "clGetKernelArgInfo"},
        {"cl::Kernel", "getWorkGroupInfo", "clGetKernelWorkGroupInfo"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (is_class(cxx->args[0].type, rows[i].classes) && is_member(cxx, rows[i].member))
            return rows[i].call;
    return NULL;
}

// The form that has the name for a template argument ends in a pointer too, but has no number before it.
void send_plain_query(const CxxCall *cxx) {
    if (!cxx->is_method || cxx->count < 3U + is_member(cxx, "getArgInfo"))
        return;
    const CxxArgument name = cxx->args[cxx->count - 2], into = cxx->args[cxx->count - 1];
    const char *call = query_call_of(cxx);
    if (!call || !type_is_integer(name.type) || into.type->kind != TYPE_POINTER ||
        !type_is_number(into.type->element))
        return;
    BindingRequest request = request_new(cxx, call);
    request_set(&request, ROLE_SUBJECT, wrapper_get(cxx->machine, cxx->args[0]));
    request_set_argument(&request, ROLE_QUERY, name);
    request_set(&request, ROLE_SIZE, value_integer((int64_t)into.type->element->size));
    request_set_argument(&request, ROLE_HOST_OUT, into);
    request_send(&request);
}
