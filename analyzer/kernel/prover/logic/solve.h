// analyzer/kernel/prover/logic/solve.h: decides whether a condition can hold for some integers.
// Only ANSWER_NEVER is relied on, and it is a proof. Work is counted in steps, so answers repeat.
#pragma once

#include "analyzer/kernel/prover/logic/cond.h"

typedef enum {
    ANSWER_UNKNOWN,  // The budget or the methods ran out.
    ANSWER_NEVER,    //
    ANSWER_POSSIBLE, // There are values that satisfy it, as far as its symbols are defined.
} Answer;

typedef struct Solver Solver;

Solver *solver_new(Logic *logic);
// Allows this many more steps, over all the questions to come. Returns what was left of the budget before.
uint64_t solver_set_budget(Solver *solver, uint64_t steps);
// A hasty solver gives each question only a short search.
void solver_set_hasty(Solver *solver, bool is_hasty);
bool solver_is_exhausted(const Solver *solver);

Answer solver_ask(Solver *solver, const Cond *cond);
// As solver_ask, but what that leaves unknown goes to Z3.
Answer solver_ask_z3(Solver *solver, const Cond *cond);
