// analyzer/host/queries.h: what each clGet*Info query gives, and which call answers it.
#pragma once

#include "analyzer/host/api.h"

#include <stdint.h>

typedef enum {
    ANSWER_NUMBER,
    ANSWER_HANDLE, // Or another pointer.
    ANSWER_SIZES,  // An array of `size_t`.
    ANSWER_TEXT,
    ANSWER_ARRAY,    // Of anything else, or a struct.
    ANSWER_POINTERS, // The host gives an array of pointers, and the answer goes behind those.
} AnswerForm;

typedef struct {
    const char *name;
    uint32_t value;
    AnswerForm form;
    const char *type; // Of its result.
    uint32_t size;    // The least number of bytes that it gives.
    ObjectKind gives; // The kind of the object that the subject was made from, if that is the answer.
} InfoQuery;

// NULL if it is not known, as a vendor's own are not.
const InfoQuery *query_find(uint64_t value);
// The name of the call that answers it.
const char *query_call(const InfoQuery *query);
const InfoQuery *queries_all(size_t *count);
