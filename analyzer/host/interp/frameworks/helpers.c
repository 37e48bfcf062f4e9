// The helpers out of sight that are given a kernel. Each form must leave no doubt, since any other function
// that is given a kernel may do anything with it.
#include "analyzer/host/interp/frameworks/helpers.h"

#include "analyzer/host/interp/frameworks/mirrors.h"
#include "analyzer/ir/walk.h"

CxxArgument written_argument(const Call *call, unsigned position) {
    const Expr *expr =
        call->expr && call->expr->call.count == call->count ? call->expr->call.args[position] : NULL;
    const Type *type = expr ? expr->type : type_void();
    return (CxxArgument){call->args[position], type->is_reference ? type->element : type, type->is_reference,
                         expr};
}

static ObjectKind kind_of(const Type *type) {
    return handle_kind(type) ? handle_kind(type) : wrapper_kind(type);
}

// The position of the one argument of this kind, or -1.
static int only_handle(const Call *call, ObjectKind kind) {
    int position = -1;
    for (unsigned i = 0; i < call->count; i++) {
        if (kind_of(written_argument(call, i).type) != kind)
            continue;
        if (position >= 0)
            return -1;
        position = (int)i;
    }
    return position;
}

static bool is_address(CxxArgument argument) {
    return (argument.type->kind == TYPE_POINTER || argument.type->kind == TYPE_ARRAY) &&
           !handle_kind(argument.type);
}

static bool is_null(Machine *machine, CxxArgument argument) {
    return value_is_zero(argument_value(machine, argument));
}

// Setters

// `set_args(kernel, sizeof a, &a, sizeof b, &b, NULL)`. A number before the pairs is the first index where a
// null ends them, and else their count.
static bool set_arguments(const CxxCall *cxx, const Function *function) {
    Machine *machine = cxx->machine;
    const Call *call = cxx->call;
    const int kernel = only_handle(call, OBJECT_KERNEL);
    if (kernel < 0 || !function ||
        (!function->is_variadic && function->param_count == call->count && !type_is_hidden(function->result)))
        return false;
    unsigned first = (unsigned)kernel + 1;
    const bool has_number = first + 1 < call->count &&
                            type_is_integer(written_argument(call, first + 1).type) &&
                            type_is_integer(written_argument(call, first).type);
    const int64_t number =
        has_number ? value_count(argument_value(machine, written_argument(call, first++))) : 0;

    unsigned end = first;
    for (; end + 1 < call->count && !is_null(machine, written_argument(call, end)); end += 2) {
        const Type *size = written_argument(call, end).type;
        const CxxArgument value = written_argument(call, end + 1);
        if (!type_equal(size, type_word()) || !(is_address(value) || is_null(machine, value)))
            return false;
    }
    for (unsigned i = end; i < call->count; i++)
        if (!is_null(machine, written_argument(call, i)))
            return false;
    const unsigned pairs = (end - first) / 2;
    const bool is_ended = end < call->count;
    if (pairs == 0 || (is_ended ? number == UNBOUNDED : number != pairs))
        return false;

    for (unsigned i = 0; i < pairs; i++) {
        BindingRequest request = request_new(cxx, "clSetKernelArg");
        request.is_checked = true;
        request_set_argument(&request, ROLE_SUBJECT, written_argument(call, (unsigned)kernel));
        request_set(&request, ROLE_INDEX, value_integer((is_ended ? number : 0) + i));
        request_set_argument(&request, ROLE_SIZE, written_argument(call, first + 2 * i));
        request_set_argument(&request, ROLE_VALUE, written_argument(call, first + 2 * i + 1));
        request_send(&request);
    }
    return true;
}

// Launchers

static bool is_sizes(CxxArgument argument) {
    return is_class(argument.type, "cl::NDRange") ||
           (is_address(argument) && type_equal(argument.type->element, type_word()));
}

static bool may_be_sizes(Machine *machine, CxxArgument argument) {
    return is_sizes(argument) || type_is_hidden(argument.type) || is_null(machine, argument) ||
           (argument.expr && expr_without_casts(argument.expr)->kind == EXPR_OPAQUE);
}

static bool is_about_events(const Type *type) {
    return kind_of(type) == OBJECT_EVENT || (type->element && kind_of(type->element) == OBJECT_EVENT);
}

// `launch(queue, kernel, 2, global, local)`, with nothing that could become one of the kernel's arguments. It
// may round the sizes and wait for the queue, so neither is passed on.
static bool launch(const CxxCall *cxx, const Function *function) {
    Machine *machine = cxx->machine;
    const Call *call = cxx->call;
    const int kernel = only_handle(call, OBJECT_KERNEL), queue = only_handle(call, OBJECT_QUEUE);
    if (kernel < 0 || queue < 0 || (function && function->is_variadic && function->param_count > 0))
        return false;
    unsigned next = (unsigned)MAX(kernel, queue) + 1;
    for (unsigned i = 0; i < next; i++) {
        const Type *type = written_argument(call, i).type;
        const bool is_context = type_is_hidden(type) || kind_of(type) == OBJECT_CONTEXT ||
                                (type->kind == TYPE_POINTER && !type_leads_to_handle(type) &&
                                 (type->element->kind == TYPE_RECORD || type_is_hidden(type->element)));
        if ((int)i != kernel && (int)i != queue && !is_context)
            return false;
    }

    const CxxArgument number = next < call->count ? written_argument(call, next) : cxx_argument(cxx, 0);
    const bool has_number =
        next + 1 < call->count && (type_is_integer(number.type) || type_is_hidden(number.type));
    const int64_t dimensions = has_number ? value_count(argument_value(machine, number)) : UNBOUNDED;
    unsigned lists = 0, typed_lists = 0;
    for (next += has_number; next < call->count; next++) {
        const CxxArgument argument = written_argument(call, next);
        if (is_about_events(argument.type))
            continue;
        if (!may_be_sizes(machine, argument))
            return false;
        lists++;
        typed_lists += is_sizes(argument);
    }
    const bool counts_dimensions = dimensions >= 1 && dimensions <= MAX_DIMENSIONS;
    // A number that is not known could be an argument, unless a global and a local size follow it.
    const bool has_sizes = has_number
                               ? (counts_dimensions && lists >= 1) || (dimensions == UNBOUNDED && lists >= 2)
                               : typed_lists >= 1;
    if (!has_sizes)
        return false;

    BindingRequest request = request_new(cxx, "clEnqueueNDRangeKernel");
    request.is_checked = true;
    request_set_argument(&request, ROLE_SUBJECT, written_argument(call, (unsigned)kernel));
    if (counts_dimensions)
        request_set(&request, ROLE_DIMENSIONS, value_integer(dimensions));
    request_send(&request);
    for (unsigned i = 0; i < call->count; i++) {
        const CxxArgument argument = written_argument(call, i);
        const bool stays = (int)i == queue || is_sizes(argument);
        if ((int)i != kernel)
            memory_expose(&machine->memory, argument.value, stays ? EXPOSED_TO_READS : EXPOSED_TO_WRITES);
    }
    return true;
}

bool helper_call(Machine *machine, const Function *function, const Call *call, Value *result) {
    const CxxCall cxx = {.machine = machine, .call = call};
    *result = value_unknown();
    if (!call->expr || !call->site || (function && function->body))
        return false;
    return kernel_load_convert(machine, call, result) ||
           (function && mirror_call(machine, function, call, result)) || set_arguments(&cxx, function) ||
           launch(&cxx, function);
}

bool helper_leads_to_api(const Function *function) {
    if (function->body || !function->loc.source)
        return false;
    bool takes_kernel = false, takes_queue = false;
    for (unsigned i = 0; i < function->param_count; i++) {
        const Type *type = function->variables[i]->type;
        takes_kernel |= kind_of(type->is_reference ? type->element : type) == OBJECT_KERNEL;
        takes_queue |= kind_of(type->is_reference ? type->element : type) == OBJECT_QUEUE;
    }
    return mirrored_call(function->name) || (takes_kernel && (takes_queue || function->is_variadic)) ||
           type_holds_one_kernel(function->result);
}
