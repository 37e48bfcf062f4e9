// analyzer/kernel/prover/query.h: the verification conditions of a trace. A query is discharged when its
// violation cannot hold where it is reachable. The second work-item is the first with its own symbols
// renamed, or mirrored.
#pragma once

#include "analyzer/kernel/prove.h"
#include "analyzer/kernel/prover/logic/solve.h"
#include "analyzer/kernel/prover/trace/trace.h"

typedef struct {
    QueryKind kind;
    const Event *events[2];
    const Cond *reachable;    // Both work-items get there.
    const Cond *violation;    // ...and that goes wrong.
    bool spares_equal_stores; // The violation leaves out two stores of one value.
    const Cond *option; // The case of an option that it is limited to, or NULL. It is part of `reachable`.
} Query;

// See `precondition_rows`.
typedef enum {
    PRECONDITION_SIGN,         // An argument is not negative, or not zero.
    PRECONDITION_LAYOUT,       // A stride leaves room for what lies between its multiples.
    PRECONDITION_SIZE_IN_CODE, // A size is, or is within, a constant of an address.
    PRECONDITION_POWER_OF_TWO,
    PRECONDITION_DIVIDES,
    PRECONDITION_ARGUMENT, // An argument is, or is at least, a size or another argument.
    PRECONDITION_ONE_ROW,
    PRECONDITION_COMMON_SIZE,
    PRECONDITION_KIND_COUNT
} PreconditionKind;

// A condition on sizes and arguments that is taken to hold.
typedef struct {
    const char *text; // As it would follow `assume`.
    const Cond *cond;
    const Symbol *subject; // What it constrains, if that is one symbol.
    const Term *value;     // What can take the subject's place, or NULL.
    PreconditionKind kind;
    const Cond *option; // `cond` is asked for only in this case of an option. NULL if in all.
} Precondition;

typedef struct {
    const Trace *trace;
    Logic *logic;
    Solver *solver;
    // They give the second work-item's view: in the same round of each loop, in the same group, in any group.
    Rewrite *in_step, *in_group, *in_launch;
    const Cond *items_differ, *groups_differ; // The two work-items within a group; their groups.
    // NULL without sub-groups: the view from the same one, in the same rounds; and that it is the same.
    Rewrite *in_sub_group;
    const Cond *share_sub_group;
    GHashTable *reached;       // Event to Cond.
    GPtrArray *preconditions;  // Of Precondition.
    const Cond *judged_option; // While preconditions are judged: the case that they are for, or NULL.

    struct TracePrinter *printer; // NULL unless queries are dumped.
    bool is_second_tier;          // What the first discharged is not dumped again.
} QueryContext;

QueryContext *query_context_new(const Trace *trace);

// That a work-item gets to `event`.
const Cond *query_path_condition(QueryContext *context, const Event *event);
// `cond`, with what is known or required of the launch that bears on it.
const Cond *query_within_launch(QueryContext *context, const Cond *cond);

bool query_is_unsat(QueryContext *context, const Cond *cond);
bool query_is_discharged(QueryContext *context, const Query *query);
