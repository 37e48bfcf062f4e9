// analyzer/host/interp/c/opencl.h: the parts of the C API's model that have files of their own.
#pragma once

#include "analyzer/host/interp/library_model.h"

// owners.c

// Notes what an object was made from: a context, a program, a buffer, or for an event its queue.
void owners_add(Machine *machine, Handle made, ObjectKind kind, Value owner);
// The nearest object of `kind` that `subject` was made from; or unknown.
Value owners_find(const Machine *machine, Value subject, ObjectKind kind);

// callbacks.c

// Whether `callback` is a function in sight that changes nothing which the host could wait for.
bool callback_is_inert(const Machine *machine, Value callback);
