// analyzer/kernel/prover/preconditions.h: the candidates for abduction: conditions on sizes and arguments
// that an author may have had in mind. objections.h turns down those that are not sensible for the kernel in
// hand.
#pragma once

#include "analyzer/kernel/prover/logic/digits.h"
#include "analyzer/kernel/prover/query.h"

typedef struct {
    const char *name; // As `--dump=queries` gives it.
    // The body of a kernel that gets such a condition. tests/unit/conditions_test.c runs it.
    const char *example;
} PreconditionRow;

extern const PreconditionRow precondition_rows[PRECONDITION_KIND_COUNT];

// All return arrays of Precondition.

// Those that bear on `query`, likeliest first. Any number of the signs can hold together.
GArray *preconditions_for(QueryContext *context, const Function *kernel, const Query *query);

// The strides that keep the axes of the query's addresses apart, as far as that is not known already. They
// hold together.
GArray *preconditions_of_layout(QueryContext *context, const Function *kernel, const Query *query,
                                DigitReading reading);

// Whether the two addresses differ by an argument that is a stride in another access to their buffer.
bool differ_by_a_stride(const QueryContext *context, const Query *query);

// That groups are one row high. They hold together.
GArray *preconditions_of_one_row(QueryContext *context, const Function *kernel);

// The common sizes up to `largest`, in falling order, for a group that is free in one dimension.
GArray *preconditions_of_common_size(QueryContext *context, const Function *kernel, int64_t largest);
