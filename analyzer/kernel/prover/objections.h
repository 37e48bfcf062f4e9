// analyzer/kernel/prover/objections.h: which conditions are not sensible. A condition that does away with a
// fault by doing away with what the code provides for would hide it. Each reason to turn one down is a row of
// a table, and `--dump=queries` names the first row that applies.
#pragma once

#include "analyzer/kernel/prover/query.h"

// What the rows need to know of a kernel.
typedef struct ConditionJudge ConditionJudge;

typedef struct {
    const char *name;
    // One of the two is set. The first reads a single condition. The second asks the solver what the
    // preconditions of the context, which discharge `query`, do to the launch.
    bool (*applies_to_form)(const ConditionJudge *judge, const Cond *cond);
    bool (*applies_to_effect)(const ConditionJudge *judge, const Query *query);
    // The body of a kernel on which it acts. tests/unit/conditions_test.c runs it, and defines its words.
    const char *example;
} Objection;

// It ends with an empty row.
extern const Objection objections[];

ConditionJudge *condition_judge_new(QueryContext *context, const LaunchConstraints *constraints);

// These give the first row that applies, or NULL.
const Objection *objection_to_form(const ConditionJudge *judge, const Precondition *precondition);
const Objection *objection_to_effect(const ConditionJudge *judge, const Query *query);

// The row for a host that passes no local size.
bool constrains_drivers_choice(const ConditionJudge *judge, const Query *query);

// Whether the context's preconditions let several work-items get to the query's accesses.
bool keeps_reachable(const ConditionJudge *judge, const Query *query);
