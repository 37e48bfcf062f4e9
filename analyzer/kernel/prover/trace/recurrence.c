#include "analyzer/kernel/prover/trace/recurrence.h"

typedef struct {
    Logic *logic;
    const Term *counter;
    LoopCarried *carried;
    unsigned count;
    Rewrite *solved;
} System;

static bool is_invariant(const System *system, const Term *term) {
    return !(term->depends & system->counter->depends & ON_LOOPS);
}

static const Term *counter_power(const System *system, const Term *exponent) {
    return term_power_of_two(system->logic, term_mul(system->logic, system->counter, exponent));
}

// `x += c`, `x *= 2^c` and `x /= 2^c`.
static const Term *solve_progression(const System *system, const LoopCarried *carried, const Term *next) {
    Logic *logic = system->logic;
    const Term *step = term_sub(logic, next, carried->symbol->term);
    if (is_invariant(system, step))
        return term_add(logic, carried->first, term_mul(logic, step, system->counter));

    if (term_sole_symbol(next) == carried->symbol && next->constant == 0 &&
        exact_log2(next->addends[0].coefficient) > 0)
        return term_mul(
            logic, carried->first,
            counter_power(system, term_constant(logic, exact_log2(next->addends[0].coefficient))));

    const Symbol *quotient = term_as_symbol(next);
    if (!quotient || quotient->kind != SYMBOL_QUOTIENT || quotient->args[0] != carried->symbol->term ||
        !term_is_constant(quotient->args[1]) || exact_log2(quotient->args[1]->constant) < 0)
        return NULL;
    const Term *divisor =
        counter_power(system, term_constant(logic, exact_log2(quotient->args[1]->constant)));
    return term_quotient(logic, (Rounding)quotient->tag, carried->first, divisor);
}

// A power of two that is doubled modulo a larger one ends as zero, and stays so.
static const Term *solve_wrapping_power(const System *system, const LoopCarried *carried, const Term *next) {
    Logic *logic = system->logic;
    const Symbol *rest = term_as_symbol(next);
    if (!rest || rest->kind != SYMBOL_REMAINDER || rest->tag != ROUND_DOWN ||
        !term_is_constant(rest->args[1]) || !term_is_constant(carried->first) ||
        term_sole_symbol(rest->args[0]) != carried->symbol || rest->args[0]->constant)
        return NULL;
    const int first = exact_log2(carried->first->constant), width = exact_log2(rest->args[1]->constant);
    const int step = exact_log2(rest->args[0]->addends[0].coefficient);
    if (first < 0 || width <= first || step <= 0)
        return NULL;
    const Term *exponent = term_offset(logic, term_scale(logic, system->counter, step), first);
    return term_choice(logic, cond_lt(logic, exponent, term_constant(logic, width)),
                       term_power_of_two(logic, exponent), term_constant(logic, 0));
}

static bool mentions_unsolved(const System *system, const Term *term) {
    g_autoptr(SymbolSet) set = symbol_set_new();
    symbol_set_add_term(set, term);
    for (unsigned i = 0; i < system->count; i++)
        if (!system->carried[i].solved && symbol_set_has(set, system->carried[i].symbol))
            return true;
    return false;
}

// A value that each round sets afresh is the one that the round before left.
static const Term *solve_lagging(const System *system, const LoopCarried *carried, const Term *next) {
    Logic *logic = system->logic;
    if (mentions_unsolved(system, next))
        return NULL;
    const Symbol *counter = term_as_symbol(system->counter);
    g_autoptr(Rewrite) back = rewrite_new_single(logic, counter, term_offset(logic, system->counter, -1));
    g_autoptr(Rewrite) start = rewrite_new_single(logic, counter, term_constant(logic, 0));
    const Term *before = rewrite_term(back, next);
    if (rewrite_term(start, before) == carried->first)
        return before;
    return term_choice(logic, cond_zero(logic, system->counter), carried->first, before);
}

static void settle(System *system, LoopCarried *carried, const Term *solved) {
    carried->solved = solved;
    rewrite_bind(system->solved, carried->symbol, solved);
}

typedef const Term *(*Method)(const System *system, const LoopCarried *carried, const Term *next);

static bool solve_each(System *system, Method method) {
    bool progressed = false;
    for (unsigned i = 0; i < system->count; i++) {
        LoopCarried *carried = &system->carried[i];
        const Term *solved =
            carried->solved ? NULL : method(system, carried, rewrite_term(system->solved, carried->next));
        if (solved)
            settle(system, carried, solved);
        progressed |= solved != NULL;
    }
    return progressed;
}

// The values that the candidates take one round after `values`. Drops those that vary in other ways.
static void step_candidates(const System *system, const Term **values, const Term **after) {
    g_autoptr(Rewrite) rewrite = rewrite_new(system->logic);
    for (unsigned i = 0; i < system->count; i++)
        if (values[i])
            rewrite_bind(rewrite, system->carried[i].symbol, values[i]);
    for (unsigned i = 0; i < system->count; i++) {
        after[i] =
            values[i] ? rewrite_term(rewrite, rewrite_term(system->solved, system->carried[i].next)) : NULL;
        if (after[i] && !is_invariant(system, after[i]))
            after[i] = NULL;
    }
}

// Values that are back after two rounds: `p = 1 - p`, or two buffers that swap.
static bool solve_alternating(System *system) {
    Logic *logic = system->logic;
    const unsigned count = system->count;
    const Term **even = ARENA_ARRAY(logic->arena, const Term *, 3 * (size_t)count), **odd = even + count,
               **again = odd + count;
    for (unsigned i = 0; i < count; i++)
        even[i] = system->carried[i].solved ? NULL : system->carried[i].first;
    for (bool is_closed = false; !is_closed;) {
        step_candidates(system, even, odd);
        step_candidates(system, odd, again);
        is_closed = true;
        for (unsigned i = 0; i < count; i++) {
            if (even[i] != again[i]) {
                even[i] = NULL;
                is_closed = false;
            }
        }
    }
    const Cond *is_even =
        cond_zero(logic, term_remainder(logic, ROUND_DOWN, system->counter, term_constant(logic, 2)));
    bool progressed = false;
    for (unsigned i = 0; i < count; i++) {
        if (even[i])
            settle(system, &system->carried[i], term_choice(logic, is_even, even[i], odd[i]));
        progressed |= even[i] != NULL;
    }
    return progressed;
}

// A value that starts out non-negative, and that no round takes below zero, stays so.
static void bound_by_sign(System *system, const LoopCarried *carried) {
    Symbol unsigned_symbol = *carried->symbol;
    unsigned_symbol.version++;
    unsigned_symbol.range = INTERVAL_FROM(0);
    const Term *value = term_symbol(system->logic, &unsigned_symbol);
    g_autoptr(Rewrite) preconditions = rewrite_new_single(system->logic, carried->symbol, value);
    if (carried->first->range.low >= 0 &&
        rewrite_term(preconditions, rewrite_term(system->solved, carried->next))->range.low >= 0)
        rewrite_bind(system->solved, carried->symbol, value);
}

// A value that only grows, or only shrinks, does so from its first by multiples of what its steps share.
static void bound_monotone(System *system, const LoopCarried *carried) {
    Logic *logic = system->logic;
    const Term *step = term_sub(logic, rewrite_term(system->solved, carried->next), carried->symbol->term);
    if (step->depends & ON_POINTER)
        return;
    if (step->range.low < 0 && step->range.high > 0) {
        bound_by_sign(system, carried);
        return;
    }
    Symbol distance = *carried->symbol;
    distance.tag = logic_fresh_tag(logic);
    distance.range = INTERVAL_FROM(0);
    distance.traits &= ~ON_POINTER;
    const int64_t content = greatest_common_divisor(term_content(step), step->constant);
    const Term *moved =
        term_scale(logic, term_symbol(logic, &distance), step->range.low >= 0 ? content : -content);
    rewrite_bind(system->solved, carried->symbol, term_add(logic, carried->first, moved));
}

Rewrite *recurrences_solve(Tracer *tracer, const Term *counter, LoopCarried *carried, unsigned count) {
    System system = {tracer->logic, counter, carried, count, rewrite_new(tracer->logic)};
    while (solve_each(&system, solve_progression) || solve_each(&system, solve_wrapping_power) ||
           solve_alternating(&system) || solve_each(&system, solve_lagging))
        tracer->steps += count;
    for (unsigned i = 0; i < count; i++)
        if (!carried[i].solved)
            bound_monotone(&system, &carried[i]);
    return system.solved;
}
