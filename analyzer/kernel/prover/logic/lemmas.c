// True statements about products and functions, which a linear solution knows nothing of.
#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/logic/products.h"

enum { FEW_VALUES = 16, FEW_OPERANDS = 64, SMALL_VALUE = 1 << 20 };

// Adds `lemma` if the solution breaks it.
static bool offer(Problem *problem, const Cond *lemma) {
    return !problem_satisfies(problem, lemma) && problem_add(problem, lemma);
}

// ---- Products

typedef struct {
    int64_t radix, digit, product;
} ProductValues;

static bool is_small(int64_t value) {
    return value > -SMALL_VALUE && value < SMALL_VALUE;
}

// With the sides of `a` and `b` that the factors are on, the sign of (radix - a) * (digit - b) is known.
static bool offer_sign(Problem *problem, const Product *p, ProductValues at, int64_t a, int64_t b) {
    if (!is_small(a) || !is_small(b))
        return false;
    const int64_t excess = at.product - a * at.digit - b * at.radix + a * b;
    const int64_t wanted = excess < 0 ? 1 : -1;
    int64_t radix_side = at.radix > a ? 1 : -1, digit_side = at.digit > b ? 1 : -1;
    if (at.digit == b) {
        radix_side = at.radix >= a ? 1 : -1;
        digit_side = wanted * radix_side;
    } else if (at.radix == a) {
        radix_side = wanted * digit_side;
    }
    if (excess == 0 || radix_side * digit_side != wanted)
        return false;

    Logic *logic = problem->logic;
    const Term *first = term_scale(logic, term_offset(logic, p->radix, -a), radix_side);
    const Term *second = term_scale(logic, term_offset(logic, p->digit, -b), digit_side);
    const Cond *premise = cond_and(logic, cond_non_negative(logic, first), cond_non_negative(logic, second));
    return offer(problem, cond_or(logic, cond_non_negative(logic, term_mul(logic, first, second)),
                                  cond_not(logic, premise)));
}

// Where one factor has its present value, the product is linear.
static bool offer_value(Problem *problem, const Term *factor, const Term *other) {
    Logic *logic = problem->logic;
    const Term *difference = term_offset(logic, factor, -problem_value(problem, factor));
    const Cond *is_linear =
        cond_and(logic, cond_zero(logic, difference), cond_zero(logic, term_mul(logic, difference, other)));
    return offer(problem, cond_or(logic, is_linear, cond_non_zero(logic, difference)));
}

static bool offer_signs(Problem *problem, const Product *p, ProductValues at) {
    if (at.digit == 0)
        return offer_value(problem, p->digit, p->radix);
    const int64_t radix_anchors[] = {p->radix->range.low, at.radix < 0 ? -1 : MIN(at.radix, 1), 0,
                                     p->radix->range.high};
    const int64_t digit_anchors[] = {at.digit < 0 ? -1 : 1, 0, p->digit->range.low, p->digit->range.high};
    for (size_t j = 0; j < G_N_ELEMENTS(digit_anchors); j++)
        for (size_t i = 0; i < G_N_ELEMENTS(radix_anchors); i++)
            if (offer_sign(problem, p, at, radix_anchors[i], digit_anchors[j]))
                return true;
    return false;
}

static bool offer_values(Problem *problem, const Product *p, ProductValues at) {
    if (ABS(at.digit) <= 2 || interval_is_narrow(p->digit->range, FEW_VALUES))
        return offer_value(problem, p->digit, p->radix);
    return (ABS(at.radix) <= 2 || interval_is_narrow(p->radix->range, FEW_VALUES)) &&
           offer_value(problem, p->radix, p->digit);
}

static bool offer_for_products(Problem *problem,
                               bool (*offer_for)(Problem *, const Product *, ProductValues)) {
    if (problem_products_agree(problem))
        return false;
    if (!problem->products) {
        problem->products = g_array_new(FALSE, FALSE, sizeof(Product));
        products_in_problem(problem, problem->products);
    }
    for (unsigned i = 0; i < problem->products->len; i++) {
        const Product *p = &g_array_index(problem->products, Product, i);
        const ProductValues at = {problem_value(problem, p->radix), problem_value(problem, p->digit),
                                  problem_value(problem, p->product)};
        const bool is_tame = is_small(at.radix / 256) && is_small(at.digit / 256) &&
                             is_small(at.product / SMALL_VALUE / SMALL_VALUE);
        if (is_tame && at.product != at.radix * at.digit && offer_for(problem, p, at))
            return true;
    }
    return false;
}

// ---- Functions

// False if the arguments can never be equal: they name two different work-items.
static const Cond *same_arguments(Logic *logic, const Symbol *a, const Symbol *b) {
    const Cond *same = cond_true;
    for (unsigned i = 0; i < a->arg_count; i++) {
        const Symbol *identity = term_as_symbol(a->args[i]);
        if (identity && identity->kind == SYMBOL_IDENTITY && a->args[i] != b->args[i])
            return cond_false;
        same = cond_and(logic, same, cond_eq(logic, a->args[i], b->args[i]));
    }
    return same;
}

static bool offer_rule(Problem *problem, const Cond *premise, const Cond *conclusion) {
    return offer(problem, cond_or(problem->logic, conclusion, cond_not(problem->logic, premise)));
}

static bool offer_for_powers(Problem *problem, const Symbol *a, const Symbol *b) {
    Logic *logic = problem->logic;
    const Term *lower = a->args[0], *higher = b->args[0], *twice = term_scale(logic, a->term, 2);
    const Cond *is_count = cond_non_negative(logic, lower);
    return offer_rule(problem, cond_and(logic, is_count, cond_lt(logic, lower, higher)),
                      cond_le(logic, twice, b->term)) ||
           offer_rule(problem,
                      cond_and(logic, is_count, cond_eq(logic, term_offset(logic, lower, 1), higher)),
                      cond_eq(logic, twice, b->term));
}

static bool offer_for_quotients(Problem *problem, const Symbol *a, const Symbol *b) {
    Logic *logic = problem->logic;
    if (a->args[0] != b->args[0] || term_is_constant(a->args[1]))
        return false;
    const Cond *is_plain = cond_and(logic, cond_non_negative(logic, a->args[0]),
                                    cond_non_negative(logic, term_offset(logic, a->args[1], -1)));
    const Cond *divides_twice = cond_eq(logic, term_scale(logic, a->args[1], 2), b->args[1]);
    const Term *odd_bit = term_sub(logic, a->term, term_scale(logic, b->term, 2));
    const Cond *divides_more = cond_le(logic, term_scale(logic, a->args[1], 2), b->args[1]);
    return offer_rule(problem, cond_and(logic, is_plain, divides_more), cond_non_negative(logic, odd_bit)) ||
           offer_rule(problem, cond_and(logic, is_plain, divides_twice),
                      cond_below(logic, odd_bit, term_constant(logic, 2)));
}

// With one operand shared, exclusive-or is one-to-one and undoes itself.
static bool offer_for_xors(Problem *problem, const Symbol *a, const Symbol *b) {
    Logic *logic = problem->logic;
    for (unsigned mask = 0; mask < 2; mask++) {
        const Cond *shared = cond_eq(logic, a->args[mask], b->args[mask]);
        const Term *x = a->args[1 - mask], *y = b->args[1 - mask];
        if (offer_rule(problem, cond_and(logic, shared, cond_eq(logic, a->term, b->term)),
                       cond_eq(logic, x, y)) ||
            offer_rule(problem, cond_and(logic, shared, cond_eq(logic, a->term, y)),
                       cond_eq(logic, b->term, x)))
            return true;
    }
    return false;
}

static bool offer_for_pair(Problem *problem, const Symbol *a, const Symbol *b) {
    Logic *logic = problem->logic;
    // The definitions of the rest fix their values.
    const bool is_loose =
        a->kind != SYMBOL_CHOICE && a->kind != SYMBOL_MINIMUM &&
        (a->kind == SYMBOL_FUNCTION || a->tag != ROUND_DOWN || !term_is_constant(a->args[a->arg_count - 1]));
    if (is_loose && a->id < b->id && problem_value(problem, a->term) != problem_value(problem, b->term) &&
        offer_rule(problem, same_arguments(logic, a, b), cond_eq(logic, a->term, b->term)))
        return true;
    return (a->kind == SYMBOL_POWER_OF_TWO && offer_for_powers(problem, a, b)) ||
           (a->kind == SYMBOL_QUOTIENT && offer_for_quotients(problem, a, b)) ||
           (a->kind == SYMBOL_BIT_XOR && offer_for_xors(problem, a, b));
}

static const Symbol *function_in(const Problem *problem, unsigned column) {
    const Monomial *monomial = problem->columns[column];
    return monomial->degree == 1 && monomial->factors[0]->arg_count ? monomial->factors[0] : NULL;
}

static bool offer_for_functions(Problem *problem) {
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Symbol *a = function_in(problem, i);
        for (unsigned j = 0; a && j < problem->column_count; j++) {
            const Symbol *b = function_in(problem, j);
            if (b && a != b && a->kind == b->kind && a->tag == b->tag && a->arg_count == b->arg_count &&
                offer_for_pair(problem, a, b))
                return true;
        }
    }
    return false;
}

static bool offer_power_values(Problem *problem) {
    Logic *logic = problem->logic;
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Symbol *power = function_in(problem, i);
        if (!power || power->kind != SYMBOL_POWER_OF_TWO)
            continue;
        const int64_t exponent = problem_value(problem, power->args[0]);
        if (exponent < 0 || exponent > FEW_VALUES)
            continue;
        const Term *excess = term_offset(logic, power->args[0], -exponent);
        const Term *value = term_constant(logic, INT64_C(1) << exponent);
        const Cond *is_within = cond_below(logic, power->args[0], term_constant(logic, exponent + 1));
        if (offer_rule(problem, cond_non_negative(logic, excess), cond_le(logic, value, power->term)) ||
            offer_rule(problem, is_within, cond_le(logic, power->term, value)))
            return true;
    }
    return false;
}

static bool offer_and_values(Problem *problem) {
    Logic *logic = problem->logic;
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Symbol *both = function_in(problem, i);
        if (!both || both->kind != SYMBOL_BIT_AND ||
            !interval_is_narrow(both->args[0]->range, FEW_OPERANDS) ||
            !interval_is_narrow(both->args[1]->range, FEW_OPERANDS))
            continue;
        const int64_t a = problem_value(problem, both->args[0]), b = problem_value(problem, both->args[1]);
        const Cond *is_here = cond_and(logic, cond_eq(logic, both->args[0], term_constant(logic, a)),
                                       cond_eq(logic, both->args[1], term_constant(logic, b)));
        if (offer_rule(problem, is_here, cond_eq(logic, both->term, term_constant(logic, a & b))))
            return true;
    }
    return false;
}

bool problem_add_lemma(Problem *problem) {
    return offer_for_products(problem, offer_signs) || offer_for_functions(problem) ||
           offer_for_products(problem, offer_values) || offer_power_values(problem) ||
           offer_and_values(problem);
}
