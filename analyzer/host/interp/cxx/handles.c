// The bindings' wrappers around handles, and the way from them to the C API.
#include "analyzer/host/interp/cxx/bindings.h"
#include "analyzer/host/interp/frameworks/libraries.h"

#define HANDLE_TYPE(tag)                                                                                     \
    {                                                                                                        \
        .kind = TYPE_POINTER,                                                                                \
        .size = WORD_BYTES,                                                                                  \
        .align = WORD_BYTES,                                                                                 \
        .spelling = (tag),                                                                                   \
        .element = &(const Type){.kind = TYPE_RECORD,                                                        \
                                 .spelling = "_" tag,                                                        \
                                 .record = &(const Record){.name = "_" tag}},                                \
    }

static const struct {
    const char *classes, *retain, *release;
    Type handle;
} wrappers[] = {
    [OBJECT_CONTEXT] = {"cl::Context", "clRetainContext", "clReleaseContext", HANDLE_TYPE("cl_context")},
    [OBJECT_QUEUE] = {"cl::CommandQueue,cl::DeviceCommandQueue", "clRetainCommandQueue",
                      "clReleaseCommandQueue", HANDLE_TYPE("cl_command_queue")},
    [OBJECT_PROGRAM] = {"cl::Program", "clRetainProgram", "clReleaseProgram", HANDLE_TYPE("cl_program")},
    [OBJECT_KERNEL] = {"cl::Kernel," FUNCTORS, "clRetainKernel", "clReleaseKernel", HANDLE_TYPE("cl_kernel")},
    [OBJECT_MEM] =
        {"cl::Memory,cl::Buffer*,cl::Image,cl::Image1D*,cl::Image2D*,cl::Image3D*,cl::ImageGL,cl::Pipe",
         "clRetainMemObject", "clReleaseMemObject", HANDLE_TYPE("cl_mem")},
    [OBJECT_SAMPLER] = {"cl::Sampler", "clRetainSampler", "clReleaseSampler", HANDLE_TYPE("cl_sampler")},
    [OBJECT_EVENT] = {"cl::Event,cl::UserEvent", "clRetainEvent", "clReleaseEvent", HANDLE_TYPE("cl_event")},
};

ObjectKind wrapper_kind(const Type *type) {
    if (type->kind != TYPE_RECORD)
        return OBJECT_NONE;
    const Record *record = type->record;
    if (!type_is_library_class(type))
        return record->field_count > 0 && !*record->fields[0].name ? wrapper_kind(record->fields[0].type)
                                                                   : OBJECT_NONE;
    if (is_class(type, "cl::detail::Wrapper"))
        return handle_kind(element_of(type));
    for (size_t kind = OBJECT_NONE + 1; kind < G_N_ELEMENTS(wrappers); kind++)
        if (is_class(type, wrappers[kind].classes))
            return (ObjectKind)kind;
    return library_wrapper_kind(type);
}

const Type *wrapper_handle_type(ObjectKind kind) {
    return &wrappers[kind].handle;
}

Value wrapper_get(Machine *machine, CxxArgument wrapper) {
    const ObjectKind kind = wrapper_kind(wrapper.type);
    return kind ? argument_value(machine, argument_at(wrapper.value, wrapper_handle_type(kind)))
                : value_unknown();
}

void wrapper_set(Machine *machine, Value address, ObjectKind kind, Value handle) {
    points_to_store(machine, address.location, wrapper_handle_type(kind), handle);
    word_set(machine, address, 0, handle);
}

static void count_reference(const CxxCall *cxx, const char *name, Value handle) {
    if (handle.kind != VALUE_HANDLE)
        return;
    BindingRequest request = request_new(cxx, name);
    request_set(&request, ROLE_SUBJECT, handle);
    request.is_checked = true;
    request_send(&request);
}

void wrapper_retain(const CxxCall *cxx, ObjectKind kind, Value handle) {
    count_reference(cxx, wrappers[kind].retain, handle);
}

void wrapper_release(const CxxCall *cxx, ObjectKind kind, Value handle) {
    count_reference(cxx, wrappers[kind].release, handle);
}

BindingRequest request_new(const CxxCall *cxx, const char *name) {
    static const Role null_roles[] = {ROLE_STATUS_OUT, ROLE_EVENT_OUT, ROLE_OUT, ROLE_WAIT_COUNT,
                                      ROLE_WAIT_LIST};
    BindingRequest request = {
        .cxx = cxx, .row = api_find(name), .is_checked = cxx->machine->unit->throws_api_errors};
    for (size_t i = 0; i < G_N_ELEMENTS(null_roles) && request.row; i++)
        request_set(&request, null_roles[i], value_integer(0));
    return request;
}

void request_set(BindingRequest *request, Role role, Value value) {
    const int position = api_position(request->row, role);
    if (position >= 0)
        request->values[position] = value;
}

void request_set_argument(BindingRequest *request, Role role, CxxArgument argument) {
    const int position = api_position(request->row, role);
    Machine *machine = request->cxx->machine;
    if (position < 0)
        return;
    if (wrapper_kind(argument.type))
        request->values[position] = wrapper_get(machine, argument);
    else if (is_class(argument.type, STRINGS))
        request->values[position] = string_characters(machine, argument.value);
    else
        request->values[position] =
            argument.type->kind == TYPE_RECORD ? argument.value : argument_value(machine, argument);
    if (!argument.is_place)
        request->written[position] = argument.expr;
}

// With no exceptions, the status that the bindings pass on is the host's to test.
static void await_test(const BindingRequest *request, Value *result) {
    Machine *machine = request->cxx->machine;
    const int output = api_position(request->row, ROLE_STATUS_OUT);
    Value success = value_integer(0);
    // The bindings' users rarely ask a constructor for its status, and learn of a failure at the next call.
    if (output >= 0 && !value_is_address(request->values[output]))
        return;
    success.status = machine_status(machine, request->row, request->cxx->call);
    if (output >= 0)
        memory_store(&machine->memory, request->values[output], type_status(), success);
    else
        result->status = success.status;
}

Value request_send(const BindingRequest *request) {
    static const Type nothing = {.kind = TYPE_VOID, .spelling = "void"};
    static const Type pointer = {
        .kind = TYPE_POINTER, .size = WORD_BYTES, .spelling = "void *", .element = &nothing};
    const ApiCall *row = request->row;
    const Expr some_pointer = {.kind = EXPR_OPAQUE, .type = &pointer};
    const Expr some_number = {.kind = EXPR_OPAQUE, .type = type_word()};
    const unsigned count = api_param_count(row);
    const Expr *operands[API_MAX_PARAMS];
    for (unsigned i = 0; i < count; i++) {
        const Expr *stand_in = role_is_number(row->params[i]) ? &some_number : &some_pointer;
        const Expr *written = request->written[i];
        operands[i] = written && written->type->kind == stand_in->type->kind ? written : stand_in;
    }
    const Expr expr = {
        .kind = EXPR_CALL,
        .type = row->makes || row->action == API_MAP ? &pointer : type_status(),
        .loc = request->cxx->call->site->loc,
        .call = {.args = operands, .count = count},
    };
    const Call call = {
        .expr = &expr,
        .site = request->cxx->call->site,
        .args = request->values,
        .count = count,
        .is_managed = true,
    };
    Value result = value_unknown();
    opencl_call(request->cxx->machine, row->name, &call, &result);
    if (!request->is_checked)
        await_test(request, &result);
    return result;
}

Value argument_address(Machine *machine, CxxArgument argument) {
    if (argument.is_place)
        return argument.value;
    const Value address = memory_allocate(&machine->memory, (int64_t)argument.type->size, value_unknown());
    memory_store(&machine->memory, address, argument.type, argument.value);
    return address;
}

static Value default_queue_address(Machine *machine) {
    static const Variable queue = {.name = "the default queue", .type = &wrappers[OBJECT_QUEUE].handle};
    return machine_address(machine, &queue);
}

bool has_default_queue(Machine *machine) {
    return word_get(machine, default_queue_address(machine), 0).kind == VALUE_HANDLE;
}

void set_default_queue(Machine *machine, Value queue) {
    word_set(machine, default_queue_address(machine), 0, queue);
}

// Outside `main`, other code may have put a queue of any kind in its place.
Value default_queue(const CxxCall *cxx) {
    Machine *machine = cxx->machine;
    Value queue = word_get(machine, default_queue_address(machine), 0);
    if (queue.kind == VALUE_HANDLE || !machine->is_in_main)
        return queue;
    BindingRequest request = request_new(cxx, "clCreateCommandQueue");
    request_set(&request, ROLE_FLAGS, value_integer(0));
    request.is_checked = true;
    queue = request_send(&request);
    set_default_queue(machine, queue);
    return queue;
}
