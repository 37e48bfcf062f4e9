// analyzer/kernel/prover/logic/search.h: the search through the cases of one problem, as in DPLL(T) with
// backjumping and no learning. It solves the linear part, and splits only on a disjunction that the solution
// breaks. A case that is refuted without the choice that led to it refutes its siblings too.
#pragma once

#include "analyzer/kernel/prover/logic/problem.h"
#include "analyzer/kernel/prover/logic/solve.h"

typedef struct {
    Problem *problem;
    LinearSystem *system;
    uint64_t *steps;
    uint64_t last_step;
} SearchContext;

Answer search_problem(const SearchContext *effort);
// Whether the problem's atoms, with those of `cond`, have no solution. No cases are tried.
bool linearly_excludes(const SearchContext *effort, const Cond *cond);
