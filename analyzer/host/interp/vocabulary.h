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

// A vocabulary's own object is a pointer to a block of slots, each of which holds any one value but
// VALUE_CELLS. Where paths disagree on a slot it is unknown, and code out of sight may overwrite them all.
// What never changes can be a token instead; see value_token.

// `kind` is any address that tells the vocabulary's objects apart. Every slot starts as `fill`.
Value object_new(Machine *machine, const void *kind, Value fill);
// NULL unless `value` is known to be such an object.
const void *object_kind(Value value);
Value object_get(Machine *machine, Value object, unsigned slot);
void object_set(Machine *machine, Value object, unsigned slot, Value value);
