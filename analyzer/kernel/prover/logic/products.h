// analyzer/kernel/prover/logic/products.h: the ways in which a problem's monomials can be read as products.
#pragma once

#include "analyzer/kernel/prover/logic/problem.h"

// `radix * digit`, all of whose monomials are columns. In `y * W + x`, the radix is W.
typedef struct {
    const Term *radix, *digit, *product;
} Product;

// Both append to `products`, the most promising first.
void products_in_sum(const Problem *problem, const Term *sum, GArray *products);
void products_in_problem(const Problem *problem, GArray *products);
