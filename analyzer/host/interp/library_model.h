// analyzer/host/interp/library_model.h: how a library or a binding teaches the interpreter what its calls
// mean. A library model is a file of its own and a row in library_model.c. It keeps nothing of a path for
// itself: what may change lives in memory, so that it is copied at a branch and joined at a merge like all
// else.
#pragma once

#include "analyzer/host/interp/machine.h"

typedef struct {
    // Asked in the table's order, before any body is entered. False if it does not know the function.
    bool (*call)(Machine *machine, const Function *function, const Call *call, Value *result);
    // Whether a call of `function` may use OpenCL, which makes its callers worth following. May be NULL.
    bool (*leads_to_api)(const Function *function);
} LibraryModel;

extern const LibraryModel python_model, wrappers_model, opencl_model, cxx_model, libc_model, sdk_model;
extern const LibraryModel hash_tables_model;

// Each asks all the library models.
bool library_model_call(Machine *machine, const Function *function, const Call *call, Value *result);
bool library_model_leads_to_api(const Function *function);
