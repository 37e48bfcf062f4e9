// analyzer/host/interp/frameworks/helpers.h: what a framework's function does, told from its arguments and
// its result where its body does not show it.
#pragma once

#include "analyzer/host/interp/cxx/bindings.h"

// helpers.c

// Whether a missing header would have said what the type is.
static inline bool type_is_hidden(const Type *type) {
    return type->kind == TYPE_OPAQUE;
}

// What is passed by reference is a place. One that a library model passes is written nowhere, and has no
// type.
CxxArgument written_argument(const Call *call, unsigned position);
// For a function out of sight that surely launches a kernel, sets its arguments or mirrors a call of the API.
// False for any other. `function` is NULL if it is not known.
bool helper_call(Machine *machine, const Function *function, const Call *call, Value *result);
// Whether the name or the parameters of a function with no body suggest one of those, or a loader.
bool helper_leads_to_api(const Function *function);

// kernel_loaders.c: a loader is given the names of kernels, and gives those kernels or something that holds
// them.

typedef struct KernelLoad KernelLoad;

// Reads the arguments, before the call changes them. NULL if the call is not that of a loader.
KernelLoad *kernel_load_begin(Machine *machine, const Function *function, const Call *call,
                              bool is_out_of_sight);
// Whether it is a loader of a list of names from a source that is not known, to which its body can add
// nothing.
bool kernel_load_needs_no_body(Machine *machine, const Function *function, const Call *call);
// Makes the kernels that the call has left unknown, and gives its result with them. `load` may be NULL.
Value kernel_load_end(const KernelLoad *load, Value result);
// Whether `expr` converts to a kernel what may be the result of a loader whose type is hidden.
bool kernel_load_is_revealed_by(const Expr *expr);
// For the conversion of a loader's result from a hidden type, in C++. False for any other call.
bool kernel_load_convert(Machine *machine, const Call *call, Value *result);
// Whether an object of `type` has one place for a kernel, or one list of them.
bool type_holds_one_kernel(const Type *type);
