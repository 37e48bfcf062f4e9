// analyzer/kernel/prover/logic/cond.h: statements about terms, interned, with negations pushed into the
// atoms. What the ranges of the terms settle is folded to `cond_true` or `cond_false`.
#pragma once

#include "analyzer/kernel/prover/logic/term.h"

// A few lines can make a condition that is exponentially large. One past this size is not looked into.
enum { MAX_COND_SIZE = 2000 };

typedef enum {
    COND_TRUE,
    COND_FALSE,
    COND_NON_NEGATIVE, // term
    COND_ZERO,         // term
    COND_NON_ZERO,     // term
    COND_AND,          // left, right
    COND_OR,           // left, right
} CondKind;

struct Cond {
    CondKind kind;
    const Term *term;
    const Cond *left, *right;
    Depends depends;
    unsigned depth;
    unsigned size;        // Its atoms, with shared parts counted each time, as a walk through it meets them.
    const Cond *negation; // Made on demand.
};

extern const Cond *const cond_true;
extern const Cond *const cond_false;

const Cond *cond_non_negative(Logic *logic, const Term *term);
const Cond *cond_zero(Logic *logic, const Term *term);
const Cond *cond_non_zero(Logic *logic, const Term *term);
const Cond *cond_not(Logic *logic, const Cond *cond);
const Cond *cond_and(Logic *logic, const Cond *a, const Cond *b);
const Cond *cond_or(Logic *logic, const Cond *a, const Cond *b);
const Cond *cond_implies(Logic *logic, const Cond *premise, const Cond *conclusion);

const Cond *cond_eq(Logic *logic, const Term *a, const Term *b);
const Cond *cond_ne(Logic *logic, const Term *a, const Term *b);
const Cond *cond_le(Logic *logic, const Term *a, const Term *b);
const Cond *cond_lt(Logic *logic, const Term *a, const Term *b);
// `symbol == value`, left as it stands, so that it can define the symbol.
const Cond *cond_is(Logic *logic, const Symbol *symbol, const Term *value);
// `0 <= term < limit`
const Cond *cond_below(Logic *logic, const Term *term, const Term *limit);

// The longest run of conjuncts with which both start, so each of them implies it.
const Cond *cond_common_start(const Cond *a, const Cond *b);

// Appends the operands of the outermost `kind` (COND_AND or COND_OR) nodes, or else `cond` itself.
void cond_flatten(const Cond *cond, CondKind kind, GPtrArray *operands);
