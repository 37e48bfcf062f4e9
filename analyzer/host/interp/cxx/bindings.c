// `opencl.hpp`, `cl2.hpp` and `cl.hpp`: their table, their constructors, and the calls on programs.
#include "analyzer/host/interp/cxx/bindings.h"

#include "analyzer/host/constants.h"

enum { MAX_SOURCES = 256 };

// The first argument after the object that has this kind of type, or a zero.
static CxxArgument find_argument(const CxxCall *cxx, bool (*matches)(const Type *)) {
    unsigned position = 1;
    while (position < cxx->count && !matches(cxx->args[position].type))
        position++;
    return cxx_argument(cxx, position);
}

static bool is_status_pointer(const Type *type) {
    return type->kind == TYPE_POINTER && type_equal(type->element, type_status());
}

static bool is_text(const Type *type) {
    return is_class(type, STRINGS) ||
           (type->element && type_is_integer(type->element) && type->element->size == 1);
}

static bool is_context(const Type *type) {
    return wrapper_kind(type) == OBJECT_CONTEXT;
}

static bool is_sources(const Type *type) {
    return is_class(type, "std::vector") && is_class(element_of(type), "std::pair," STRINGS);
}

static Value context_of(const CxxCall *cxx) {
    return wrapper_get(cxx->machine, find_argument(cxx, is_context));
}

static BindingRequest creation(const CxxCall *cxx, const char *name) {
    BindingRequest request = request_new(cxx, name);
    request_set(&request, ROLE_PARENT, context_of(cxx));
    request_set_argument(&request, ROLE_STATUS_OUT, find_argument(cxx, is_status_pointer));
    return request;
}

// Each of these gives the handle for a new wrapper.

static bool make_context(const CxxCall *cxx, Value *handle) {
    BindingRequest request = creation(cxx, "clCreateContext");
    *handle = request_send(&request);
    return true;
}

static bool make_queue(const CxxCall *cxx, Value *handle) {
    BindingRequest request = creation(cxx, "clCreateCommandQueue");
    request_set_argument(&request, ROLE_FLAGS, find_argument(cxx, type_is_integer));
    *handle = request_send(&request);
    return true;
}

static bool make_buffer(const CxxCall *cxx, Value *handle) {
    const unsigned first = wrapper_kind(cxx->args[1].type) ? 2 : 1;
    if (is_class(cxx_argument(cxx, first).type, "std::vector")) // Of properties.
        return forward_call(cxx, "clCreateBuffer", context_of(cxx), first + 1, handle);
    if (!type_is_integer(cxx_argument(cxx, first).type))
        return make_buffer_of_range(cxx, handle);
    return forward_call(cxx, "clCreateBuffer", context_of(cxx), first, handle);
}

static bool make_kernel(const CxxCall *cxx, Value *handle) {
    const CxxArgument first = cxx->args[1];
    *handle = wrapper_get(cxx->machine, first);
    if (wrapper_kind(first.type) != OBJECT_KERNEL)
        return forward_call(cxx, "clCreateKernel", *handle, 2, handle);
    wrapper_retain(cxx, OBJECT_KERNEL, *handle);
    return true;
}

static Value build(const CxxCall *cxx, Value program, CxxArgument options) {
    BindingRequest request = request_new(cxx, "clBuildProgram");
    request_set(&request, ROLE_SUBJECT, program);
    request_set_argument(&request, ROLE_OPTIONS, options);
    for (unsigned i = 1; is_member(cxx, "build") && i < cxx->count; i++)
        if (cxx->args[i].expr == options.expr)
            request_set_build_arguments(&request, i);
    request.is_checked |= is_member(cxx, CONSTRUCTOR); // Its status takes the place of the first.
    return request_send(&request);
}

// A string, and a pair of a pointer and a length, both start with those two words.
static void set_sources(BindingRequest *request, Value items, int64_t count, int64_t stride) {
    Machine *machine = request->cxx->machine;
    if (count > MAX_SOURCES)
        return;
    const Value strings = memory_allocate(&machine->memory, count * WORD_BYTES, value_unknown());
    const Value lengths = memory_allocate(&machine->memory, count * WORD_BYTES, value_unknown());
    for (int64_t i = 0; i < count; i++) {
        const Value item = value_advance(items, value_integer(i), stride);
        word_set(machine, strings, i, string_characters(machine, item));
        word_set(machine, lengths, i, word_get(machine, item, 1));
    }
    request_set(request, ROLE_SOURCE_COUNT, value_integer(count));
    request_set(request, ROLE_SOURCE, strings);
    request_set(request, ROLE_SOURCE_LENGTHS, lengths);
}

// From a single string, the constructor may also build: for OpenCL C 2.0, unless a macro says otherwise.
static void build_at_once(const CxxCall *cxx, Value program, Value is_wanted) {
    g_auto(TextBuilder) builder = text_builder();
    const Value options = memory_allocate(&cxx->machine->memory, UNBOUNDED, value_unknown());
    text_append_hole(&builder);
    memory_write_string(&cxx->machine->memory, options, memory_keep_text(&cxx->machine->memory, &builder));
    if (!value_is_zero(is_wanted))
        build(cxx, program, (CxxArgument){.value = options, .type = type_word()});
}

static bool make_program(const CxxCall *cxx, Value *handle) {
    Machine *machine = cxx->machine;
    const unsigned first = is_context(cxx->args[1].type) ? 2 : 1;
    const CxxArgument source = cxx_argument(cxx, first);
    const bool has_source = is_text(source.type) || is_sources(source.type);
    const bool is_il = is_class(source.type, "std::vector") && element_of(source.type)->size == 1;
    const bool is_built_in = is_class(cxx_argument(cxx, first + 1).type, STRINGS);
    BindingRequest request = creation(cxx, has_source    ? "clCreateProgramWithSource"
                                           : is_il       ? "clCreateProgramWithIL"
                                           : is_built_in ? "clCreateProgramWithBuiltInKernels"
                                                         : "clCreateProgramWithBinary");
    if (is_sources(source.type)) {
        set_sources(&request, sequence_data(machine, source), value_count(sequence_count(machine, source)),
                    (int64_t)element_of(source.type)->size);
    } else if (has_source) {
        g_auto(TextBuilder) builder = text_builder();
        const Value string = memory_allocate(&machine->memory, UNBOUNDED, value_unknown());
        string_read(machine, source, &builder);
        string_set(machine, string, &builder);
        set_sources(&request, string, 1, 0);
    }
    *handle = request_send(&request);
    if (cxx_argument(cxx, first + 1).type->kind == TYPE_BOOL)
        build_at_once(cxx, *handle, cxx_value(cxx, first + 1));
    return true;
}

static bool make_handle(const CxxCall *cxx, Value *handle) {
    // A row names either its handler, or the C call that takes the same arguments.
    static const struct {
        const char *classes;
        CxxHandler *make;
        const char *call;
    } makers[] = {
        {"cl::Context", .make = make_context},
        {"cl::CommandQueue", .make = make_queue},
        {"cl::Program", .make = make_program},
        {"cl::Kernel," FUNCTORS, .make = make_kernel},
        {"cl::Buffer", .make = make_buffer},
        {"cl::Image2D", .call = "clCreateImage2D"},
        {"cl::Image3D", .call = "clCreateImage3D"},
        {"cl::Sampler", .call = "clCreateSampler"},
        {"cl::UserEvent", .call = "clCreateUserEvent"},
    };
    // An image that is made from another object takes other arguments.
    const bool is_plain =
        !is_class(cxx->args[0].type, "cl::Image*") || is_class(cxx_argument(cxx, 3).type, "cl::ImageFormat");
    for (size_t i = 0; i < G_N_ELEMENTS(makers) && is_plain; i++)
        if (is_class(cxx->args[0].type, makers[i].classes))
            return makers[i].make ? makers[i].make(cxx, handle)
                                  : forward_call(cxx, makers[i].call, context_of(cxx), 2, handle);
    return is_class(cxx_argument(cxx, 3).type, "cl::ImageFormat") && make_described_image(cxx, handle);
}

// Wrapping a raw handle takes over its reference, unless the second argument asks for a new one.
static bool make_wrapper(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const ObjectKind kind = wrapper_kind(cxx->args[0].type);
    const Type *first = cxx->args[1].type;
    Value handle = value_unknown();
    if (kind == OBJECT_NONE)
        return false;
    if (handle_kind(first) == kind || (cxx->count == 2 && wrapper_kind(first) == kind)) {
        handle = wrapper_kind(first) ? wrapper_get(machine, cxx->args[1]) : cxx_value(cxx, 1);
        const Value retains = wrapper_kind(first) ? value_integer(1) : cxx_value(cxx, 2);
        if (retains.kind != VALUE_NUMBER)
            memory_expose(&machine->memory, handle, EXPOSED_TO_READS);
        else if (!value_is_zero(retains))
            wrapper_retain(cxx, kind, handle);
    } else if (!make_handle(cxx, &handle)) {
        return false;
    }
    const Value old = word_get(machine, cxx->args[0].value, 0);
    wrapper_set(machine, cxx->args[0].value, kind, handle);
    wrapper_release(cxx, kind, old);
    return give_first(cxx, result);
}

static bool give_wrapper(const CxxCall *cxx, Value handle, Value *result) {
    *result = result_of_word(cxx, handle);
    return true;
}

static bool raw_handle(const CxxCall *cxx, Value *result) {
    const CxxArgument self = cxx->args[0];
    if (cxx->result->is_reference) {
        *result = self.value;
        return true;
    }
    *result = wrapper_get(cxx->machine, self);
    if (!wrapper_kind(cxx->result))
        return true;
    wrapper_retain(cxx, wrapper_kind(cxx->result), *result);
    return give_wrapper(cxx, *result, result);
}

static bool build_program(const CxxCall *cxx, Value *result) {
    *result = build(cxx, wrapper_get(cxx->machine, cxx->args[0]), find_argument(cxx, is_text));
    return true;
}

static bool make_sub_buffer(const CxxCall *cxx, Value *result) {
    Value handle;
    return forward_call(cxx, "clCreateSubBuffer", wrapper_get(cxx->machine, cxx->args[0]), 1, &handle) &&
           give_wrapper(cxx, handle, result);
}

static bool signal_event(const CxxCall *cxx, Value *result) {
    return forward_call(cxx, "clSetUserEventStatus", wrapper_get(cxx->machine, cxx->args[0]), 1, result);
}

static bool use_default_queue(const CxxCall *cxx, Value *result) {
    // Only the first to set or to ask for it has a say.
    if (cxx->count > 0 && wrapper_kind(cxx->args[0].type) && !has_default_queue(cxx->machine)) {
        wrapper_retain(cxx, OBJECT_QUEUE, wrapper_get(cxx->machine, cxx->args[0]));
        set_default_queue(cxx->machine, wrapper_get(cxx->machine, cxx->args[0]));
    }
    const Value queue = default_queue(cxx);
    wrapper_retain(cxx, OBJECT_QUEUE, queue);
    return give_wrapper(cxx, queue, result);
}

// A query changes only what it is given a pointer to, and succeeds. One that returns its answer takes a
// pointer for its status last, and one that returns its status takes a pointer for the answer there.
static bool query(const CxxCall *cxx, Value *result) {
    const CxxArgument last =
        cxx->count > cxx->is_method ? cxx->args[cxx->count - 1] : cxx_argument(cxx, cxx->count);
    const bool is_status = type_equal(cxx->result, type_status());
    send_plain_query(cxx);
    if (last.type->kind == TYPE_POINTER && last.value.kind == VALUE_POINTER)
        memory_store(&cxx->machine->memory, last.value, last.type->element,
                     !is_status && is_status_pointer(last.type) ? value_integer(0) : value_unknown());
    const bool gives_status = is_status && last.type->kind == TYPE_POINTER && !is_status_pointer(last.type);
    *result = gives_status ? value_integer(0) : value_unknown();
    return true;
}

// Which time a template argument asks for makes no difference to the model.
static bool ask_time(const CxxCall *cxx, Value *result) {
    BindingRequest request = request_new(cxx, "clGetEventProfilingInfo");
    request_set_argument(&request, ROLE_SUBJECT, cxx->args[0]);
    request_set(&request, ROLE_QUERY,
                cxx->count > 2 ? cxx_value(cxx, 1) : value_integer(OCL_PROFILING_COMMAND_QUEUED));
    request_set(&request, ROLE_HOST_OUT, memory_allocate(&cxx->machine->memory, WORD_BYTES, value_unknown()));
    request_set(&request, ROLE_SIZE, value_integer(WORD_BYTES));
    request_send(&request);
    return query(cxx, result);
}

// An event's status can show that it is complete, which is not followed.
static bool ask_event(const CxxCall *cxx, Value *result) {
    memory_expose(&cxx->machine->memory, wrapper_get(cxx->machine, cxx->args[0]), EXPOSED_TO_READS);
    return query(cxx, result);
}

static bool make_format(const CxxCall *cxx, Value *result) {
    const Type *field = type_int(sizeof(uint32_t), false);
    for (unsigned i = 0; i < 2; i++)
        memory_store(&cxx->machine->memory,
                     value_advance(cxx->args[0].value, value_integer(i), sizeof(uint32_t)), field,
                     cxx_value(cxx, i + 1));
    return give_unknown(cxx, result);
}

const CxxRow cxx_binding_rows[] = {
    {"cl::NDRange", CONSTRUCTOR, 2, make_range},
    {"cl::NDRange,cl::size_t", "dimensions,get,operator[],operator const unsigned long *", 1, ask_range},
    {"cl::EnqueueArgs", CONSTRUCTOR, 2, make_enqueue_args},
    {"cl::ImageFormat", CONSTRUCTOR, 3, make_format},
    {"cl", "Local,__local", 1, make_local_space},
    {"cl::Kernel", "setArg", 3, set_kernel_argument},
    {FUNCTORS, "operator()", 2, call_functor},
    {"cl::Program", "build", 1, build_program},
    {"cl::Program", "compile", 1, compile_program},
    {"cl", "linkProgram", 1, link_programs},
    {"cl::Program", "createKernels", 2, create_kernels},
    {"cl::Kernel", "clone", 1, clone_kernel},
    {"cl::*", "setCallback,setDestructorCallback,setReleaseCallback", 2, set_callback},
    {"cl::Buffer", "createSubBuffer", 1, make_sub_buffer},
    {"cl,cl::CommandQueue", "enqueue*,flush,finish", 0, enqueue_command},
    {"cl", "copy", 3, copy_range},
    {"cl,cl::Event,cl::UserEvent", "wait,waitForEvents,WaitForEvents", 1, wait_for_events},
    {"cl::UserEvent", "setStatus", 2, signal_event},
    {"cl::CommandQueue", "getDefault,setDefault", 0, use_default_queue},
    {"cl::Event", "getProfilingInfo", 1, ask_time},
    {"cl::Event,cl::UserEvent", "getInfo", 1, ask_event},
    {"cl::Platform", "get,getDevices", 0, query},
    {"cl::*", "getInfo,getBuildInfo,getWorkGroupInfo,getArgInfo,getImageInfo,getDefault", 0, query},
    {"cl::*", "operator(),get,getKernel", 1, raw_handle},
    {"cl::*", CONSTRUCTOR ",operator=", 2, make_wrapper},
    {0},
};
