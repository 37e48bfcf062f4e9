// `opencl.hpp`, `cl2.hpp` and `cl.hpp`: their table, their constructors, and the calls on programs.
#include "analyzer/host/interp/cxx/bindings.h"

#include "analyzer/host/constants.h"

enum { MAX_SOURCES = 256 };

// The first argument after the object that has this kind of type, or a zero.
static Argument find_argument(const Use *use, bool (*matches)(const Type *)) {
    unsigned position = 1;
    while (position < use->count && !matches(use->args[position].type))
        position++;
    return use_argument(use, position);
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

static Value context_of(const Use *use) {
    return wrapper_get(use->machine, find_argument(use, is_context));
}

static Request creation(const Use *use, const char *name) {
    Request request = request_new(use, name);
    request_set(&request, ROLE_PARENT, context_of(use));
    request_set_argument(&request, ROLE_STATUS_OUT, find_argument(use, is_status_pointer));
    return request;
}

// Each of these gives the handle for a new wrapper.

static bool make_context(const Use *use, Value *handle) {
    Request request = creation(use, "clCreateContext");
    *handle = request_send(&request);
    return true;
}

static bool make_queue(const Use *use, Value *handle) {
    Request request = creation(use, "clCreateCommandQueue");
    request_set_argument(&request, ROLE_FLAGS, find_argument(use, type_is_integer));
    *handle = request_send(&request);
    return true;
}

static bool make_buffer(const Use *use, Value *handle) {
    const unsigned first = wrapper_kind(use->args[1].type) ? 2 : 1;
    if (!type_is_integer(use_argument(use, first).type))
        return make_buffer_of_range(use, handle);
    return forward_call(use, "clCreateBuffer", context_of(use), first, handle);
}

static bool make_kernel(const Use *use, Value *handle) {
    const Argument first = use->args[1];
    *handle = wrapper_get(use->machine, first);
    if (wrapper_kind(first.type) != OBJECT_KERNEL)
        return forward_call(use, "clCreateKernel", *handle, 2, handle);
    wrapper_retain(use, OBJECT_KERNEL, *handle);
    return true;
}

static Value build(const Use *use, Value program, Argument options) {
    Request request = request_new(use, "clBuildProgram");
    request_set(&request, ROLE_SUBJECT, program);
    request_set_argument(&request, ROLE_OPTIONS, options);
    request.is_checked |= is_member(use, CONSTRUCTOR); // Its status takes the place of the first.
    return request_send(&request);
}

// A string, and a pair of a pointer and a length, both start with those two words.
static void set_sources(Request *request, Value items, int64_t count, int64_t stride) {
    Machine *machine = request->use->machine;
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
static void build_at_once(const Use *use, Value program, Value is_wanted) {
    g_auto(TextBuilder) builder = text_builder();
    const Value options = memory_allocate(&use->machine->memory, UNBOUNDED, value_unknown());
    text_append_hole(&builder);
    memory_write_string(&use->machine->memory, options, memory_keep_text(&use->machine->memory, &builder));
    if (!value_is_zero(is_wanted))
        build(use, program, (Argument){.value = options, .type = type_word()});
}

static bool make_program(const Use *use, Value *handle) {
    Machine *machine = use->machine;
    const unsigned first = is_context(use->args[1].type) ? 2 : 1;
    const Argument source = use_argument(use, first);
    const bool has_source = is_text(source.type) || is_sources(source.type);
    Request request = creation(use, has_source ? "clCreateProgramWithSource" : "clCreateProgramWithBinary");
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
    if (use_argument(use, first + 1).type->kind == TYPE_BOOL)
        build_at_once(use, *handle, use_value(use, first + 1));
    return true;
}

static bool make_handle(const Use *use, Value *handle) {
    // A row names either its handler, or the C call that takes the same arguments.
    static const struct {
        const char *classes;
        Handler *make;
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
        !is_class(use->args[0].type, "cl::Image*") || is_class(use_argument(use, 3).type, "cl::ImageFormat");
    for (size_t i = 0; i < G_N_ELEMENTS(makers) && is_plain; i++)
        if (is_class(use->args[0].type, makers[i].classes))
            return makers[i].make ? makers[i].make(use, handle)
                                  : forward_call(use, makers[i].call, context_of(use), 2, handle);
    return false;
}

// Wrapping a raw handle takes over its reference, unless the second argument asks for a new one.
static bool make_wrapper(const Use *use, Value *result) {
    Machine *machine = use->machine;
    const ObjectKind kind = wrapper_kind(use->args[0].type);
    const Type *first = use->args[1].type;
    Value handle = value_unknown();
    if (kind == OBJECT_NONE)
        return false;
    if (handle_kind(first) == kind || (use->count == 2 && wrapper_kind(first) == kind)) {
        handle = wrapper_kind(first) ? wrapper_get(machine, use->args[1]) : use_value(use, 1);
        const Value retains = wrapper_kind(first) ? value_integer(1) : use_value(use, 2);
        if (retains.kind != VALUE_NUMBER)
            memory_expose(&machine->memory, handle, REACH_READS);
        else if (!value_is_zero(retains))
            wrapper_retain(use, kind, handle);
    } else if (!make_handle(use, &handle)) {
        return false;
    }
    const Value old = word_get(machine, use->args[0].value, 0);
    wrapper_set(machine, use->args[0].value, kind, handle);
    wrapper_release(use, kind, old);
    return give_first(use, result);
}

static bool give_wrapper(const Use *use, Value handle, Value *result) {
    *result = result_of_word(use, handle);
    return true;
}

static bool raw_handle(const Use *use, Value *result) {
    const Argument self = use->args[0];
    if (use->result->is_reference) {
        *result = self.value;
        return true;
    }
    *result = wrapper_get(use->machine, self);
    if (!wrapper_kind(use->result))
        return true;
    wrapper_retain(use, wrapper_kind(use->result), *result);
    return give_wrapper(use, *result, result);
}

static bool build_program(const Use *use, Value *result) {
    *result = build(use, wrapper_get(use->machine, use->args[0]), find_argument(use, is_text));
    return true;
}

static bool make_sub_buffer(const Use *use, Value *result) {
    Value handle;
    return forward_call(use, "clCreateSubBuffer", wrapper_get(use->machine, use->args[0]), 1, &handle) &&
           give_wrapper(use, handle, result);
}

static bool signal_event(const Use *use, Value *result) {
    return forward_call(use, "clSetUserEventStatus", wrapper_get(use->machine, use->args[0]), 1, result);
}

static bool use_default_queue(const Use *use, Value *result) {
    if (use->count > 0 && wrapper_kind(use->args[0].type)) {
        wrapper_retain(use, OBJECT_QUEUE, wrapper_get(use->machine, use->args[0]));
        set_default_queue(use->machine, wrapper_get(use->machine, use->args[0]));
    }
    const Value queue = default_queue(use);
    wrapper_retain(use, OBJECT_QUEUE, queue);
    return give_wrapper(use, queue, result);
}

// A query changes only what it is given a pointer to, and succeeds. One that returns its answer takes a
// pointer for its status last, and one that returns its status takes a pointer for the answer there.
static bool query(const Use *use, Value *result) {
    const Argument last =
        use->count > use->is_method ? use->args[use->count - 1] : use_argument(use, use->count);
    const bool is_status = type_equal(use->result, type_status());
    if (last.type->kind == TYPE_POINTER && last.value.kind == VALUE_POINTER)
        memory_store(&use->machine->memory, last.value, last.type->element,
                     !is_status && is_status_pointer(last.type) ? value_integer(0) : value_unknown());
    const bool gives_status = is_status && last.type->kind == TYPE_POINTER && !is_status_pointer(last.type);
    *result = gives_status ? value_integer(0) : value_unknown();
    return true;
}

// Which time a template argument asks for makes no difference to the model.
static bool ask_time(const Use *use, Value *result) {
    Request request = request_new(use, "clGetEventProfilingInfo");
    request_set_argument(&request, ROLE_SUBJECT, use->args[0]);
    request_set(&request, ROLE_QUERY,
                use->count > 2 ? use_value(use, 1) : value_integer(OCL_PROFILING_COMMAND_QUEUED));
    request_set(&request, ROLE_HOST_OUT, memory_allocate(&use->machine->memory, WORD_BYTES, value_unknown()));
    request_set(&request, ROLE_SIZE, value_integer(WORD_BYTES));
    request_send(&request);
    return query(use, result);
}

// An event's status can show that it is complete, which is not followed.
static bool ask_event(const Use *use, Value *result) {
    memory_expose(&use->machine->memory, wrapper_get(use->machine, use->args[0]), REACH_READS);
    return query(use, result);
}

static bool make_format(const Use *use, Value *result) {
    const Type *field = type_int(sizeof(uint32_t), false);
    for (unsigned i = 0; i < 2; i++)
        memory_store(&use->machine->memory,
                     value_advance(use->args[0].value, value_integer(i), sizeof(uint32_t)), field,
                     use_value(use, i + 1));
    return give_unknown(use, result);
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
