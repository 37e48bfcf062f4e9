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
static void set_list(Request *request, Role count_role, Role role, Value vector) {
    Machine *machine = request->use->machine;
    const Value count = value_is_zero(vector) ? vector : word_get(machine, vector, 1);
    request_set(request, count_role, count);
    request_set(request, role, value_is_zero(count) ? count : word_get(machine, vector, 0));
}

static void set_range(Request *request, Role role, Value range) {
    const Value dimensions = word_get(request->use->machine, range, RANGE_DIMENSIONS);
    if (role == ROLE_GLOBAL_SIZE)
        request_set(request, ROLE_DIMENSIONS, dimensions);
    request_set(request, role,
                dimensions.kind == VALUE_NUMBER && !value_is_zero(dimensions) ? range : dimensions);
}

// Sends a command whose event replaces the one in the wrapper at `event`, which may be null.
static Value send_with_event(Request *request, Value event) {
    Machine *machine = request->use->machine;
    const Value old = word_get(machine, event, 0);
    request_set(request, ROLE_EVENT_OUT, event);
    const Value result = request_send(request);
    wrapper_release(request->use, OBJECT_EVENT, old);
    return result;
}

// Operands that the bindings work out from another argument.
static bool is_derived(Role role) {
    return role == ROLE_WAIT_COUNT || role == ROLE_OBJECT_COUNT || role == ROLE_DIMENSIONS ||
           role == ROLE_PATTERN_SIZE;
}

static void set_operand(Request *request, Role role, Argument argument) {
    Machine *machine = request->use->machine;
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

bool forward_call(const Use *use, const char *name, Value owner, unsigned first, Value *result) {
    Request request = request_new(use, name);
    if (!request.row)
        return false;
    request.values[0] = owner;
    unsigned next = first;
    for (unsigned i = 1; i < api_param_count(request.row); i++)
        if (!is_derived(request.row->params[i]))
            set_operand(&request, request.row->params[i], use_argument(use, next++));
    if (next < use->count)
        return false;
    const int event = api_position(request.row, ROLE_EVENT_OUT);
    *result = event < 0 ? request_send(&request) : send_with_event(&request, request.values[event]);
    return true;
}

// Their names are those of the C API.
bool enqueue_command(const Use *use, Value *result) {
    g_autofree char *name = g_strdup_printf("cl%c%s", g_ascii_toupper(use->member[0]), use->member + 1);
    const Value queue = use->is_method ? wrapper_get(use->machine, use->args[0]) : default_queue(use);
    return forward_call(use, name, queue, use->is_method, result);
}

// An event lies in memory as a list of one does.
bool wait_for_events(const Use *use, Value *result) {
    Request request = request_new(use, "clWaitForEvents");
    if (use->is_method) {
        request_set(&request, ROLE_WAIT_COUNT, value_integer(1));
        request_set(&request, ROLE_WAIT_LIST, use->args[0].value);
    } else {
        set_list(&request, ROLE_WAIT_COUNT, ROLE_WAIT_LIST, use->args[0].value);
    }
    *result = request_send(&request);
    return true;
}

// Ranges of the host's elements

typedef struct {
    Value data, bytes;
} HostRange;

static HostRange range_at(const Use *use, unsigned first) {
    const Type *type = use_argument(use, first).type;
    if (type->kind != TYPE_POINTER) {
        memory_expose(&use->machine->memory, use_argument(use, first).value, REACH_WRITES);
        return (HostRange){0};
    }
    const Value data = use_value(use, first);
    const Value end = use_value(use, first + 1);
    const Value count =
        data.kind == VALUE_POINTER ? value_binary(BINARY_SUB, type, end, data) : value_unknown();
    return (HostRange){data, word_arithmetic(BINARY_MUL, count, value_integer((int64_t)type->element->size))};
}

// The bindings map the buffer, copy and wait, which comes to a blocking transfer.
static Value transfer_range(const Use *use, bool reads, Value queue, Value buffer, HostRange range) {
    Request request = request_new(use, reads ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer");
    request_set(&request, ROLE_QUEUE, queue);
    request_set(&request, ROLE_SUBJECT, buffer);
    request_set(&request, ROLE_BLOCKING, value_integer(1));
    request_set(&request, ROLE_OFFSET, value_integer(0));
    request_set(&request, ROLE_SIZE, range.bytes);
    request_set(&request, reads ? ROLE_HOST_OUT : ROLE_HOST_IN, range.data);
    return request_send(&request);
}

bool copy_range(const Use *use, Value *result) {
    const unsigned first = wrapper_kind(use->args[0].type) == OBJECT_QUEUE;
    const Value queue = first ? wrapper_get(use->machine, use->args[0]) : default_queue(use);
    const bool reads = wrapper_kind(use->args[first].type) == OBJECT_MEM;
    const Value buffer = wrapper_get(use->machine, use_argument(use, reads ? first : first + 2));
    *result = transfer_range(use, reads, queue, buffer, range_at(use, first + reads));
    return true;
}

// It has its contents when the constructor returns, as if they had been copied from the host's pointer.
bool make_buffer_of_range(const Use *use, Value *result) {
    const unsigned first = wrapper_kind(use->args[1].type) ? 2 : 1;
    const HostRange range = range_at(use, first);
    const Value only_read = use_value(use, first + 2);
    const Value shares = use_value(use, first + 3);
    Request request = request_new(use, "clCreateBuffer");
    if (only_read.kind == VALUE_NUMBER && shares.kind == VALUE_NUMBER)
        request_set(&request, ROLE_FLAGS,
                    value_integer((value_is_zero(only_read) ? OCL_MEM_READ_WRITE : OCL_MEM_READ_ONLY) |
                                  (value_is_zero(shares) ? OCL_MEM_COPY_HOST_PTR : OCL_MEM_USE_HOST_PTR)));
    request_set(&request, ROLE_SIZE, range.bytes);
    request_set(&request, ROLE_HOST_IN, range.data);
    request_set(&request, ROLE_STATUS_OUT, use_value(use, first + 4));
    *result = request_send(&request);
    return true;
}

// Launches

bool make_range(const Use *use, Value *result) {
    for (unsigned i = 0; i < MAX_DIMENSIONS; i++)
        word_set(use->machine, use->args[0].value, i,
                 i + 1 < use->count ? use_value(use, i + 1) : value_integer(1));
    word_set(use->machine, use->args[0].value, RANGE_DIMENSIONS, value_integer(use->count - 1));
    return type_is_integer(use->args[1].type) && give_unknown(use, result);
}

bool ask_range(const Use *use, Value *result) {
    const Value self = use->args[0].value;
    *result = is_member(use, "dimensions") ? word_get(use->machine, self, RANGE_DIMENSIONS)
                                           : value_advance(self, use_value(use, 1), WORD_BYTES);
    return true;
}

bool make_local_space(const Use *use, Value *result) {
    *result = result_of_word(use, use_value(use, 0));
    return true;
}

static bool is_shared_memory(const Type *type) {
    return (type->kind == TYPE_POINTER && !handle_kind(type)) ||
           is_class(type, "std::vector,std::unique_ptr,std::shared_ptr");
}

// The size and the bytes that the bindings take from a value's type.
static Request request_for_value(const Use *use, Argument value) {
    Machine *machine = use->machine;
    Request request =
        request_new(use, is_shared_memory(value.type) ? "clSetKernelArgSVMPointer" : "clSetKernelArg");
    if (is_class(value.type, "cl::LocalSpaceArg")) {
        request_set(&request, ROLE_SIZE, word_get(machine, value.value, 0));
        request_set(&request, ROLE_VALUE, value_integer(0));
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

bool set_kernel_argument(const Use *use, Value *result) {
    if (use->count > 3)
        return forward_call(use, "clSetKernelArg", wrapper_get(use->machine, use->args[0]), 1, result);
    Request request = request_for_value(use, use->args[2]);
    request_set_argument(&request, ROLE_SUBJECT, use->args[0]);
    request_set_argument(&request, ROLE_INDEX, use->args[1]);
    *result = request_send(&request);
    return true;
}

// Its arguments are a queue and events, both optional, and then the global size, with the local size after
// it, and the offset before both.
bool make_enqueue_args(const Use *use, Value *result) {
    Machine *machine = use->machine;
    const Value self = use->args[0].value;
    unsigned next = 1;
    const Value queue = wrapper_kind(use->args[next].type) == OBJECT_QUEUE
                            ? wrapper_get(machine, use->args[next++])
                            : default_queue(use);
    wrapper_retain(use, OBJECT_QUEUE, queue);
    word_set(machine, self, LAUNCH_QUEUE, queue);

    const Argument events = use_argument(use, next);
    if (wrapper_kind(events.type) == OBJECT_EVENT)
        sequence_copy(use, value_word_at(self, LAUNCH_EVENTS), events.value, value_integer(1),
                      use->args[next++].type);
    else if (is_class(events.type, "std::vector"))
        object_copy(use, value_word_at(self, LAUNCH_EVENTS), events.value, use->args[next++].type);
    for (int64_t word = use->count - next == 3 ? LAUNCH_OFFSET : LAUNCH_GLOBAL; next < use->count;
         word += RANGE_WORDS, next++) {
        if (!is_class(use->args[next].type, "cl::NDRange"))
            return false;
        object_copy(use, value_word_at(self, word), use->args[next].value, use->args[next].type);
    }
    return give_unknown(use, result);
}

bool call_functor(const Use *use, Value *result) {
    Machine *machine = use->machine;
    if (!is_class(use->args[1].type, "cl::EnqueueArgs"))
        return false;
    const Value kernel = wrapper_get(machine, use->args[0]);
    const Value launch = use->args[1].value;
    const Type *last = use->args[use->count - 1].type;
    const bool gives_status = use->args[use->count - 1].is_place && type_is_integer(last);
    for (unsigned i = 2;
         i < use->count - gives_status && !is_class(use->args[i].type, "cl::detail::NullType"); i++) {
        Request request = request_for_value(use, use->args[i]);
        request_set(&request, ROLE_SUBJECT, kernel);
        request_set(&request, ROLE_INDEX, value_integer(i - 2));
        request_send(&request);
    }
    Request request = request_new(use, "clEnqueueNDRangeKernel");
    request.is_checked = true;
    request_set(&request, ROLE_QUEUE, word_get(machine, launch, LAUNCH_QUEUE));
    request_set(&request, ROLE_SUBJECT, kernel);
    set_range(&request, ROLE_GLOBAL_OFFSET, value_word_at(launch, LAUNCH_OFFSET));
    set_range(&request, ROLE_GLOBAL_SIZE, value_word_at(launch, LAUNCH_GLOBAL));
    set_range(&request, ROLE_LOCAL_SIZE, value_word_at(launch, LAUNCH_LOCAL));
    set_list(&request, ROLE_WAIT_COUNT, ROLE_WAIT_LIST, value_word_at(launch, LAUNCH_EVENTS));
    const Value event = result_storage(use);
    send_with_event(&request, event);
    if (gives_status)
        memory_store(&machine->memory, use->args[use->count - 1].value, last, value_integer(0));
    *result = result_in(use, event);
    return true;
}
