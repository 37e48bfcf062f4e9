// analyzer/kernel/prover/logic/linear.h: systems of linear constraints over the integers, as in the Omega
// test without its dark shadows. Equalities are solved exactly, and inequalities go by Fourier-Motzkin
// elimination with their bounds rounded inwards.
// A refutation is always right. A solution is only a guess: check it before relying on it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_COLUMNS = 128 };

// The decisions that a constraint rests on, one bit for each.
typedef uint64_t Reasons;

typedef struct LinearSystem LinearSystem;

LinearSystem *linear_new(void);
void linear_free(LinearSystem *system);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearSystem, linear_free)

void linear_reset(LinearSystem *system, unsigned columns);
// Adds `constant >= 0`, or `== 0`, to whose left side linear_set then adds multiples of columns.
void linear_add(LinearSystem *system, int64_t constant, bool is_equality, Reasons reasons);
void linear_set(LinearSystem *system, unsigned column, int64_t coefficient);

// False, with the `conflict` behind it, if there is no solution. Adds the work done to `steps`.
bool linear_solve(LinearSystem *system, int64_t *solution, Reasons *conflict, uint64_t *steps);
