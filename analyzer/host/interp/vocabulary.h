// analyzer/host/interp/vocabulary.h: how a library or a binding teaches the interpreter what its calls mean.
// A vocabulary is a file of its own and a row in vocabulary.c. It keeps nothing of a path for itself: what
// may change lives in memory, so that it is copied at a branch and joined at a merge like all else.
#pragma once

#include "analyzer/host/interp/machine.h"

typedef struct {
    // Asked in the table's order, before any body is entered. False if it does not know the function.
    bool (*call)(Machine *machine, const Function *function, const Call *call, Value *result);
    // Whether a call of `function` may use OpenCL, which makes its callers worth following. May be NULL.
    bool (*leads_to_api)(const Function *function);
} Vocabulary;

extern const Vocabulary vocabulary_python, vocabulary_wrappers, vocabulary_opencl, vocabulary_cxx,
    vocabulary_libc, vocabulary_sdk;

// Each asks all the vocabularies.
bool vocabulary_call(Machine *machine, const Function *function, const Call *call, Value *result);
bool vocabulary_leads_to_api(const Function *function);
