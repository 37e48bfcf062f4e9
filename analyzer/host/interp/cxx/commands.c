// The bindings' commands, kernel arguments and functors.
#include "analyzer/host/interp/cxx/bindings.h"

#include "analyzer/host/constants.h"

// An NDRange is three sizes and how many of them count.
enum { RANGE_DIMENSIONS = MAX_DIMENSIONS, RANGE_WORDS };
// Where EnqueueArgs keeps its parts, in words.
enum {
    LAUNCH_QUEUE = 0,
    LAUNCH_OFFSET = 1,
    LAUNCH_GLOBAL = LAUNCH_OFFSET + RANGE_WORDS,
    LAUNCH_LOCAL = LAUNCH_GLOBAL + RANGE_WORDS,
    LAUNCH_EVENTS = LAUNCH_LOCAL + RANGE_WORDS
};

// The bindings pass no list in place of one that is missing or empty.
static void set_list(BindingRequest *request, Role count_role, Role role, Value vector) {
    Machine *machine = request->cxx->machine;
    const Value count = value_is_zero(vector) ? vector : word_get(machine, vector, 1);
    request_set(request, count_role, count);
    request_set(request, role, value_is_zero(count) ? count : word_get(machine, vector, 0));
}

static void set_range(BindingRequest *request, Role role, Value range) {
    const Value dimensions = word_get(request->cxx->machine, range, RANGE_DIMENSIONS);
    if (role == ROLE_GLOBAL_SIZE)
        request_set(request, ROLE_DIMENSIONS, dimensions);
    request_set(request, role,
                dimensions.kind == VALUE_NUMBER && !value_is_zero(dimensions) ? range : dimensions);
}

// Sends a command whose event replaces the one in the wrapper at `event`, which may be null.
static Value send_with_event(BindingRequest *request, Value event) {
    Machine *machine = request->cxx->machine;
    const Value old = word_get(machine, event, 0);
    request_set(request, ROLE_EVENT_OUT, event);
    const Value result = request_send(request);
    wrapper_release(request->cxx, OBJECT_EVENT, old);
    return result;
}

// Operands that the bindings work out from another argument.
static bool is_derived(Role role) {
    return role == ROLE_WAIT_COUNT || role == ROLE_OBJECT_COUNT || role == ROLE_DIMENSIONS ||
           role == ROLE_PATTERN_SIZE;
}

static void set_operand(BindingRequest *request, Role role, CxxArgument argument) {
    Machine *machine = request->cxx->machine;
    if (role == ROLE_WAIT_LIST || role == ROLE_OBJECTS) {
        set_list(request, role == ROLE_OBJECTS ? ROLE_OBJECT_COUNT : ROLE_WAIT_COUNT, role, argument.value);
    } else if (role == ROLE_GLOBAL_OFFSET || role == ROLE_GLOBAL_SIZE || role == ROLE_LOCAL_SIZE) {
        set_range(request, role, argument.value);
    } else if (role == ROLE_PATTERN) {
        request_set(request, role, argument_address(machine, argument));
        request_set(request, ROLE_PATTERN_SIZE, value_integer((int64_t)argument.type->size));
    } else if (role != ROLE_OTHER) {
        request_set_argument(request, role, argument);
    }
}

bool forward_call(const CxxCall *cxx, const char *name, Value owner, unsigned first, Value *result) {
    BindingRequest request = request_new(cxx, name);
    if (!request.row)
        return false;
    request.values[0] = owner;
    unsigned next = first;
    for (unsigned i = 1; i < api_param_count(request.row); i++)
        if (!is_derived(request.row->params[i]))
            set_operand(&request, request.row->params[i], cxx_argument(cxx, next++));
    if (next < cxx->count)
        return false;
    const int event = api_position(request.row, ROLE_EVENT_OUT);
    *result = event < 0 ? request_send(&request) : send_with_event(&request, request.values[event]);
    return true;
}

// The commands on shared memory have names and an order of their own. A pointer that is kept in a class is
// not followed.
static bool enqueue_on_shared(const CxxCall *cxx, Value queue, Value *result) {
    static const struct {
        const char *member, *call;
        Role roles[API_MAX_PARAMS];
    } rows[] = {
        {"enqueueMapSVM",
         "clEnqueueSVMMap",
         {ROLE_POINTER, ROLE_BLOCKING, ROLE_FLAGS, ROLE_SIZE, ROLE_WAIT_LIST}},
        {"enqueueUnmapSVM", "clEnqueueSVMUnmap", {ROLE_POINTER, ROLE_WAIT_LIST}},
        {"enqueueMemcpySVM",
         "clEnqueueSVMMemcpy",
         {ROLE_HOST_OUT, ROLE_HOST_IN, ROLE_BLOCKING, ROLE_SIZE, ROLE_WAIT_LIST}},
        {"enqueueMemFillSVM",
         "clEnqueueSVMMemFill",
         {ROLE_HOST_OUT, ROLE_PATTERN, ROLE_SIZE, ROLE_WAIT_LIST}},
    };
    unsigned next = cxx->is_method;
    for (size_t i = 0; i < G_N_ELEMENTS(rows) && cxx_argument(cxx, next).type->kind == TYPE_POINTER; i++) {
        if (!is_member(cxx, rows[i].member))
            continue;
        BindingRequest request = request_new(cxx, rows[i].call);
        request_set(&request, ROLE_QUEUE, queue);
        for (const Role *role = rows[i].roles; *role != ROLE_END; role++)
            set_operand(&request, *role, cxx_argument(cxx, next++));
        *result = send_with_event(&request, cxx_value(cxx, next));
        return true;
    }
    return false;
}

// Their names are those of the C API.
bool enqueue_command(const CxxCall *cxx, Value *result) {
    // It takes a pair where the C call has two parameters, and runs the host's own code.
    if (is_member(cxx, "enqueueNativeKernel"))
        return false;
    g_autofree char *name = g_strdup_printf("cl%c%s", g_ascii_toupper(cxx->member[0]), cxx->member + 1);
    const Value queue = cxx->is_method ? wrapper_get(cxx->machine, cxx->args[0]) : default_queue(cxx);
    return g_str_has_suffix(name, "SVM") ? enqueue_on_shared(cxx, queue, result)
                                         : forward_call(cxx, name, queue, cxx->is_method, result);
}

// An event lies in memory as a list of one does.
bool wait_for_events(const CxxCall *cxx, Value *result) {
    BindingRequest request = request_new(cxx, "clWaitForEvents");
    if (cxx->is_method) {
        request_set(&request, ROLE_WAIT_COUNT, value_integer(1));
        request_set(&request, ROLE_WAIT_LIST, cxx->args[0].value);
    } else {
        set_list(&request, ROLE_WAIT_COUNT, ROLE_WAIT_LIST, cxx->args[0].value);
    }
    *result = request_send(&request);
    return true;
}

// Ranges of the host's elements

typedef struct {
    Value data, bytes;
} HostRange;

static HostRange range_at(const CxxCall *cxx, unsigned first) {
    const Type *type = cxx_argument(cxx, first).type;
    if (type->kind != TYPE_POINTER) {
        memory_expose(&cxx->machine->memory, cxx_argument(cxx, first).value, EXPOSED_TO_WRITES);
        return (HostRange){0};
    }
    const Value data = cxx_value(cxx, first);
    const Value end = cxx_value(cxx, first + 1);
    const Value count =
        data.kind == VALUE_POINTER ? value_binary(BINARY_SUB, type, end, data) : value_unknown();
    return (HostRange){data, word_arithmetic(BINARY_MUL, count, value_integer((int64_t)type->element->size))};
}

// The bindings map the buffer, copy and wait, which comes to a blocking transfer.
static Value transfer_range(const CxxCall *cxx, bool reads, Value queue, Value buffer, HostRange range) {
    BindingRequest request = request_new(cxx, reads ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer");
    request_set(&request, ROLE_QUEUE, queue);
    request_set(&request, ROLE_SUBJECT, buffer);
    request_set(&request, ROLE_BLOCKING, value_integer(1));
    request_set(&request, ROLE_OFFSET, value_integer(0));
    request_set(&request, ROLE_SIZE, range.bytes);
    request_set(&request, reads ? ROLE_HOST_OUT : ROLE_HOST_IN, range.data);
    return request_send(&request);
}

bool copy_range(const CxxCall *cxx, Value *result) {
    const unsigned first = wrapper_kind(cxx->args[0].type) == OBJECT_QUEUE;
    const Value queue = first ? wrapper_get(cxx->machine, cxx->args[0]) : default_queue(cxx);
    const bool reads = wrapper_kind(cxx->args[first].type) == OBJECT_MEM;
    const Value buffer = wrapper_get(cxx->machine, cxx_argument(cxx, reads ? first : first + 2));
    *result = transfer_range(cxx, reads, queue, buffer, range_at(cxx, first + reads));
    return true;
}

// It has its contents when the constructor returns, as if they had been copied from the host's pointer.
bool make_buffer_of_range(const CxxCall *cxx, Value *result) {
    const unsigned first = wrapper_kind(cxx->args[1].type) ? 2 : 1;
    const HostRange range = range_at(cxx, first);
    const Value only_read = cxx_value(cxx, first + 2);
    const Value shares = cxx_value(cxx, first + 3);
    BindingRequest request = request_new(cxx, "clCreateBuffer");
    if (only_read.kind == VALUE_NUMBER && shares.kind == VALUE_NUMBER)
        request_set(&request, ROLE_FLAGS,
                    value_integer((value_is_zero(only_read) ? OCL_MEM_READ_WRITE : OCL_MEM_READ_ONLY) |
                                  (value_is_zero(shares) ? OCL_MEM_COPY_HOST_PTR : OCL_MEM_USE_HOST_PTR)));
    request_set(&request, ROLE_SIZE, range.bytes);
    request_set(&request, ROLE_HOST_IN, range.data);
    request_set(&request, ROLE_STATUS_OUT, cxx_value(cxx, first + 4));
    *result = request_send(&request);
    return true;
}

// Launches

bool make_range(const CxxCall *cxx, Value *result) {
    for (unsigned i = 0; i < MAX_DIMENSIONS; i++)
        word_set(cxx->machine, cxx->args[0].value, i,
                 i + 1 < cxx->count ? cxx_value(cxx, i + 1) : value_integer(1));
    word_set(cxx->machine, cxx->args[0].value, RANGE_DIMENSIONS, value_integer(cxx->count - 1));
    return type_is_integer(cxx->args[1].type) && give_unknown(cxx, result);
}

bool ask_range(const CxxCall *cxx, Value *result) {
    const Value self = cxx->args[0].value;
    *result = is_member(cxx, "dimensions") ? word_get(cxx->machine, self, RANGE_DIMENSIONS)
                                           : value_advance(self, cxx_value(cxx, 1), WORD_BYTES);
    return true;
}

bool make_local_space(const CxxCall *cxx, Value *result) {
    *result = result_of_word(cxx, cxx_value(cxx, 0));
    return true;
}

static bool is_shared_memory(const Type *type) {
    return (type->kind == TYPE_POINTER && !handle_kind(type)) ||
           is_class(type, "std::vector,std::unique_ptr,std::shared_ptr");
}

// The size and the bytes that the bindings take from a value's type.
static BindingRequest request_for_value(const CxxCall *cxx, CxxArgument value) {
    Machine *machine = cxx->machine;
    BindingRequest request =
        request_new(cxx, is_shared_memory(value.type) ? "clSetKernelArgSVMPointer" : "clSetKernelArg");
    if (is_class(value.type, "cl::LocalSpaceArg")) {
        request_set(&request, ROLE_SIZE, word_get(machine, value.value, 0));
        request_set(&request, ROLE_VALUE, value_integer(0));
    } else if (is_shared_memory(value.type) && value.type->kind == TYPE_POINTER) {
        request_set(&request, ROLE_POINTER, argument_value(machine, value));
    } else if (value.type->size > 0) {
        const Type *type =
            wrapper_kind(value.type) ? wrapper_handle_type(wrapper_kind(value.type)) : value.type;
        Value address = argument_address(machine, value);
        if (!value_is_address(address))
            address = memory_allocate(&machine->memory, (int64_t)type->size, value_unknown());
        if (!address.pointer.pointee || !type_equal(address.pointer.pointee, type))
            address.pointer.pointee = type;
        request_set(&request, ROLE_SIZE, value_integer((int64_t)type->size));
        request_set(&request, ROLE_VALUE, address);
    }
    return request;
}

bool set_kernel_argument(const CxxCall *cxx, Value *result) {
    if (cxx->count > 3)
        return forward_call(cxx, "clSetKernelArg", wrapper_get(cxx->machine, cxx->args[0]), 1, result);
    BindingRequest request = request_for_value(cxx, cxx->args[2]);
    request_set_argument(&request, ROLE_SUBJECT, cxx->args[0]);
    request_set_argument(&request, ROLE_INDEX, cxx->args[1]);
    *result = request_send(&request);
    return true;
}

// Its arguments are a queue and events, both optional, and then the global size, with the local size after
// it, and the offset before both.
bool make_enqueue_args(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Value self = cxx->args[0].value;
    unsigned next = 1;
    const Value queue = wrapper_kind(cxx->args[next].type) == OBJECT_QUEUE
                            ? wrapper_get(machine, cxx->args[next++])
                            : default_queue(cxx);
    wrapper_retain(cxx, OBJECT_QUEUE, queue);
    word_set(machine, self, LAUNCH_QUEUE, queue);

    const CxxArgument events = cxx_argument(cxx, next);
    if (wrapper_kind(events.type) == OBJECT_EVENT)
        sequence_copy(cxx, value_word_at(self, LAUNCH_EVENTS), events.value, value_integer(1),
                      cxx->args[next++].type);
    else if (is_class(events.type, "std::vector"))
        object_copy(cxx, value_word_at(self, LAUNCH_EVENTS), events.value, cxx->args[next++].type);
    for (int64_t word = cxx->count - next == 3 ? LAUNCH_OFFSET : LAUNCH_GLOBAL; next < cxx->count;
         word += RANGE_WORDS, next++) {
        if (!is_class(cxx->args[next].type, "cl::NDRange"))
            return false;
        object_copy(cxx, value_word_at(self, word), cxx->args[next].value, cxx->args[next].type);
    }
    return give_unknown(cxx, result);
}

bool call_functor(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    if (!is_class(cxx->args[1].type, "cl::EnqueueArgs"))
        return false;
    const Value kernel = wrapper_get(machine, cxx->args[0]);
    const Value launch = cxx->args[1].value;
    const Type *last = cxx->args[cxx->count - 1].type;
    // After the object and the EnqueueArgs comes one argument for each of the template's, and perhaps a
    // status.
    const Type *functor = cxx->args[0].type;
    const bool gives_status =
        is_class(functor, "cl::KernelFunctor") && cxx->count == functor->record->argument_count + 3;
    for (unsigned i = 2;
         i < cxx->count - gives_status && !is_class(cxx->args[i].type, "cl::detail::NullType"); i++) {
        BindingRequest request = request_for_value(cxx, cxx->args[i]);
        request_set(&request, ROLE_SUBJECT, kernel);
        request_set(&request, ROLE_INDEX, value_integer(i - 2));
        request_send(&request);
    }
    BindingRequest request = request_new(cxx, "clEnqueueNDRangeKernel");
    request.is_checked = true;
    request_set(&request, ROLE_QUEUE, word_get(machine, launch, LAUNCH_QUEUE));
    request_set(&request, ROLE_SUBJECT, kernel);
    set_range(&request, ROLE_GLOBAL_OFFSET, value_word_at(launch, LAUNCH_OFFSET));
    set_range(&request, ROLE_GLOBAL_SIZE, value_word_at(launch, LAUNCH_GLOBAL));
    set_range(&request, ROLE_LOCAL_SIZE, value_word_at(launch, LAUNCH_LOCAL));
    set_list(&request, ROLE_WAIT_COUNT, ROLE_WAIT_LIST, value_word_at(launch, LAUNCH_EVENTS));
    const Value event = result_storage(cxx);
    send_with_event(&request, event);
    if (gives_status)
        memory_store(&machine->memory, cxx->args[cxx->count - 1].value, last, value_integer(0));
    *result = result_in(cxx, event);
    return true;
}
