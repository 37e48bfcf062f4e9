// analyzer/kernel/prover/question.h: turns events into conditions under which two work-items would clash.
#pragma once

#include "analyzer/kernel/prove.h"
#include "analyzer/kernel/prover/logic/solve.h"
#include "analyzer/kernel/prover/trace/trace.h"

typedef struct {
    OpenKind kind;
    const Event *events[2];
    const Cond *setting; // Both work-items get there.
    const Cond *clash;   // ...and that goes wrong.
} Question;

// Any number of the first two kinds can hold together.
typedef enum {
    CANDIDATE_SIGN, // An argument is not negative, or not zero.
    CANDIDATE_ROOM, // A stride leaves room for what lies between its multiples.
    CANDIDATE_OTHER,
} CandidateKind;

// A condition on sizes and arguments that is supposed to hold.
typedef struct {
    const char *text; // As it would follow `assume`.
    const Cond *cond;
    const Symbol *subject; // What it constrains.
    const Term *value;     // What can take the subject's place, or NULL.
    CandidateKind kind;
} Candidate;

typedef struct {
    const Trace *trace;
    Logic *logic;
    Solver *solver;
    // They give the second work-item's view: in the same round of each loop, in the same group, in any group.
    Rewrite *in_step, *in_group, *in_launch;
    const Cond *items_differ, *groups_differ; // The two work-items within a group; their groups.
    GHashTable *reached;                      // Event to Cond.
    GPtrArray *supposed;                      // Of Candidate.
} Asker;

Asker *asker_new(const Trace *trace);

// That a work-item gets to `event`.
const Cond *asker_reaches(Asker *asker, const Event *event);
// `cond`, with what is known or supposed of the launch that bears on it.
const Cond *asker_in_launch(Asker *asker, const Cond *cond);

bool asker_rules_out(Asker *asker, const Cond *cond);
bool asker_settles(Asker *asker, const Question *question);
