#include "analyzer/kernel/prover/logic/unpacking.h"

#include "analyzer/kernel/prover/logic/bounds.h"
#include "analyzer/kernel/prover/logic/operations.h"

// `multiple / factor`, if both are products and that is plainly whole. Else NULL.
static const Term *exact_ratio(Logic *logic, const Term *multiple, const Term *factor) {
    if (factor->count + (factor->constant != 0) != 1 || multiple->count + (multiple->constant != 0) != 1)
        return factor == multiple ? term_constant(logic, 1) : NULL;
    const Term *ratio =
        factor->count ? term_divide(logic, multiple, factor->addends[0].monomial, NULL) : multiple;
    const int64_t scale = factor->count ? factor->addends[0].coefficient : factor->constant;
    const int64_t content = greatest_common_divisor(term_content(ratio), ratio->constant);
    return content != 0 && content % scale == 0 ? term_reduce(logic, ratio, scale, ratio->constant / scale)
                                                : NULL;
}

static UnpackedDigit whole_index(Logic *logic, const Term *index) {
    return (UnpackedDigit){index, term_constant(logic, 1), NULL, cond_non_negative(logic, index)};
}

UnpackedDigit unpacked_digit(Logic *logic, const Term *term) {
    const Cond *premise = cond_true;
    const Symbol *symbol = term_as_symbol(term_fold_divisions(logic, term, &premise));
    if (!symbol || (symbol->kind != SYMBOL_QUOTIENT && symbol->kind != SYMBOL_REMAINDER))
        return whole_index(logic, term);
    const Term *divisor = symbol->args[1];
    UnpackedDigit digit = unpacked_digit(logic, symbol->args[0]);
    if (digit.end && !exact_ratio(logic, digit.end, term_mul(logic, digit.start, divisor)))
        digit = whole_index(logic, symbol->args[0]);
    *(symbol->kind == SYMBOL_QUOTIENT ? &digit.start : &digit.end) = term_mul(logic, digit.start, divisor);
    premise = cond_and(logic, premise, cond_lt(logic, term_constant(logic, 0), divisor));
    digit.premise = cond_and(logic, digit.premise, premise);
    return digit;
}

// The same digit of two indices, which a fact says are equal.
typedef struct {
    UnpackedDigit sides[2];
} EqualDigits;

static bool is_division(const Addend *addend) {
    const SymbolKind kind = addend->monomial->factors[0]->kind;
    return addend->monomial->degree == 1 && (kind == SYMBOL_QUOTIENT || kind == SYMBOL_REMAINDER);
}

static bool read_equation(Logic *logic, const Cond *fact, EqualDigits *equal) {
    const Term *term = fact->term;
    if (fact->kind != COND_ZERO || term->count != 2 || term->constant != 0 ||
        !is_division(&term->addends[0]) || !is_division(&term->addends[1]) ||
        term->addends[0].coefficient != -term->addends[1].coefficient)
        return false;
    for (unsigned i = 0; i < 2; i++)
        equal->sides[i] = unpacked_digit(logic, term_monomial(logic, term->addends[i].monomial));
    return equal->sides[0].start == equal->sides[1].start && equal->sides[0].end == equal->sides[1].end;
}

// Takes in `next` if it starts where `run` ends.
static bool extend(Logic *logic, EqualDigits *run, const EqualDigits *next) {
    const unsigned first = next->sides[0].index == run->sides[0].index ? 0 : 1;
    if (next->sides[0].start != run->sides[0].end || next->sides[first].index != run->sides[0].index ||
        next->sides[1 - first].index != run->sides[1].index)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        run->sides[i].end = next->sides[i].end;
        run->sides[i].premise = cond_and(logic, run->sides[i].premise, next->sides[i].premise);
    }
    return true;
}

// `i % (w * h) / w` is below h.
static void add_digit_bounds(Problem *problem) {
    Logic *logic = problem->logic;
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Symbol *symbol = problem->columns[i]->factors[0];
        if (problem->columns[i]->degree > 1 || symbol->kind != SYMBOL_QUOTIENT ||
            symbol->args[0]->depth == 0 || term_is_constant(symbol->args[1]))
            continue;
        const UnpackedDigit digit = unpacked_digit(logic, symbol->term);
        const Term *count = digit.end ? exact_ratio(logic, digit.end, digit.start) : NULL;
        if (count)
            problem_add(problem, cond_implies(logic, digit.premise, cond_below(logic, symbol->term, count)));
    }
}

static void add_equal_indices(Problem *problem) {
    Logic *logic = problem->logic;
    g_autoptr(GArray) equations = NULL;
    for (unsigned i = 0; i < problem->facts->len; i++) {
        EqualDigits equal;
        if (!read_equation(logic, problem->facts->pdata[i], &equal))
            continue;
        equations = equations ? equations : g_array_new(FALSE, FALSE, sizeof(EqualDigits));
        g_array_append_val(equations, equal);
    }

    // From each lowest digit, go up through those that adjoin it.
    for (unsigned i = 0; equations && i < equations->len; i++) {
        EqualDigits run = g_array_index(equations, EqualDigits, i);
        if (run.sides[0].start != term_constant(logic, 1))
            continue;
        unsigned count = 1;
        for (unsigned round = 1; round < equations->len && count == round; round++)
            for (unsigned j = 0; j < equations->len && count == round; j++)
                count += extend(logic, &run, &g_array_index(equations, EqualDigits, j));
        if (count == 1)
            continue;
        const Term *values[2];
        for (unsigned side = 0; side < 2; side++) {
            const UnpackedDigit *digit = &run.sides[side];
            values[side] =
                digit->end ? term_remainder(logic, ROUND_TO_ZERO, digit->index, digit->end) : digit->index;
        }
        problem_add(problem, cond_implies(logic, cond_and(logic, run.sides[0].premise, run.sides[1].premise),
                                          cond_eq(logic, values[0], values[1])));
    }
}

void add_unpacking_lemmas(Problem *problem) {
    add_digit_bounds(problem);
    add_equal_indices(problem);
}
