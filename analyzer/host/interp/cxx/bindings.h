// analyzer/host/interp/cxx/bindings.h: what the parts of the model of `opencl.hpp` share.
#pragma once

#include "analyzer/host/interp/cxx/library.h"

// A call of the C API that the bindings make, put together by the roles of its parameters.
typedef struct {
    const CxxCall *cxx;
    const ApiCall *row;
    Value values[API_MAX_PARAMS];
    const Expr *written[API_MAX_PARAMS]; // Where the host wrote each, or NULL.
    bool is_checked;                     // No one could test its status, or the bindings do.
} BindingRequest;

// Its operands start unknown, but for its outputs and its wait list, which start null.
BindingRequest request_new(const CxxCall *cxx, const char *name);
// Does nothing if the call has no such parameter.
void request_set(BindingRequest *request, Role role, Value value);
void request_set_argument(BindingRequest *request, Role role, CxxArgument argument);
Value request_send(const BindingRequest *request);

// The address of an argument, which is given one if it is a mere value.
Value argument_address(Machine *machine, CxxArgument argument);
// The queue of the calls that name none.
Value default_queue(const CxxCall *cxx);
bool has_default_queue(Machine *machine);
void set_default_queue(Machine *machine, Value queue);

// commands.c

// Sends the C call of this name, with the arguments from `first` on in the order of its parameters.
// `owner` is its first operand. False if the arguments do not fit.
bool forward_call(const CxxCall *cxx, const char *name, Value owner, unsigned first, Value *result);
CxxHandler enqueue_command, wait_for_events, copy_range, make_buffer_of_range;
CxxHandler make_range, ask_range, make_local_space, set_kernel_argument;
CxxHandler make_enqueue_args, call_functor;

// objects.c

CxxHandler compile_program, link_programs, create_kernels, clone_kernel, set_callback;
// An image that the C API makes from a descriptor. False if it is of no such class.
bool make_described_image(const CxxCall *cxx, Value *handle);
// Sends the C call behind a `getInfo(name, &number)`, if `cxx` is one.
void send_plain_query(const CxxCall *cxx);
// The arguments from `first` on are options, a callback and its data.
void request_set_build_arguments(BindingRequest *request, unsigned first);
