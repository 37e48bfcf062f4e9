#include "analyzer/kernel/prover/logic/products.h"

enum { MAX_PRODUCTS = 400 };

static void consider(const Problem *problem, const Term *radix, const Term *digit, GArray *products) {
    if (term_is_constant(radix) || term_is_constant(digit) || products->len == MAX_PRODUCTS ||
        !problem_covers(problem, radix) || !problem_covers(problem, digit))
        return;
    const Product product = {radix, digit, term_mul(problem->logic, radix, digit)};
    if (!problem_covers(problem, product.product))
        return;
    for (unsigned i = 0; i < products->len; i++)
        if (g_array_index(products, Product, i).product == product.product &&
            g_array_index(products, Product, i).digit == digit)
            return;
    g_array_append_val(products, product);
}

// Moves the factors that all addends of `digit` share into `radix`.
static void move_common_factors(Logic *logic, const Term **radix, const Term **digit) {
    const int64_t content = greatest_common_divisor(term_content(*digit), (*digit)->constant);
    const int64_t divisor = (*digit)->addends[0].coefficient < 0 ? -content : content;
    *digit = term_reduce(logic, *digit, divisor, (*digit)->constant / divisor);

    const Monomial *first = (*digit)->addends[0].monomial;
    for (unsigned i = 0; i < first->degree; i++) {
        const Term *rest = NULL;
        const Term *quotient = term_divide(logic, *digit, symbol_monomial(first->factors[i]), &rest);
        if (term_is_constant(rest) && rest->constant == 0 && !term_is_constant(quotient)) {
            *radix = term_mul(logic, *radix, first->factors[i]->term);
            *digit = quotient;
        }
    }
}

// The whole factor of `digit` in `sum`, such as `W - 2` where the digit was found beside W.
static const Term *whole_radix(Logic *logic, const Term *sum, const Term *digit) {
    const Addend lead = digit->addends[digit->count - 1];
    const Term *radix = term_divide(logic, sum, lead.monomial, NULL);
    const int64_t content = greatest_common_divisor(term_content(radix), radix->constant);
    return content ? term_reduce(logic, radix, lead.coefficient < 0 ? -content : content,
                                 radix->constant / (lead.coefficient < 0 ? -content : content))
                   : radix;
}

void products_in_sum(const Problem *problem, const Term *sum, GArray *products) {
    Logic *logic = problem->logic;
    for (unsigned i = 0; i < sum->count; i++) {
        const Monomial *monomial = sum->addends[i].monomial;
        for (unsigned j = 0; monomial->degree > 1 && j < monomial->degree; j++) {
            const Term *radix = monomial->factors[j]->term;
            const Term *digit = term_divide(logic, sum, symbol_monomial(monomial->factors[j]), NULL);
            if (digit->count + (digit->constant != 0) < 2)
                continue;
            move_common_factors(logic, &radix, &digit);
            consider(problem, whole_radix(logic, sum, digit), digit, products);
            consider(problem, radix, digit, products);
        }
    }
}

static bool has_factor(const Monomial *monomial, const Symbol *symbol) {
    for (unsigned i = 0; i < monomial->degree; i++)
        if (monomial->factors[i] == symbol)
            return true;
    return false;
}

// What multiplies `radix` in each column. Facts about these, and their order, carry over to the products.
static void consider_multiples_of(const Problem *problem, const Monomial *radix, GArray *products) {
    Logic *logic = problem->logic;
    const Term *factor = term_monomial(logic, radix);
    const Term *digits[MAX_COLUMNS];
    unsigned count = 0;
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Monomial *column = problem->columns[i];
        if (column->degree <= radix->degree || !has_factor(column, radix->factors[0]))
            continue;
        const Term *digit = term_divide(logic, term_monomial(logic, column), radix, NULL);
        if (!term_is_constant(digit))
            digits[count++] = digit;
    }
    for (unsigned i = 0; count && i < problem->atoms->len; i++) {
        const Term *fact = ((const Cond *)problem->atoms->pdata[i])->term;
        unsigned matched = 0;
        for (unsigned j = 0; j < fact->count; j++)
            for (unsigned k = 0; k < count; k++)
                matched += fact->addends[j].monomial == digits[k]->addends[0].monomial;
        if (matched == fact->count)
            consider(problem, factor, fact, products);
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < i; j++)
            consider(problem, factor, term_sub(logic, digits[i], digits[j]), products);
        consider(problem, factor, digits[i], products);
    }
}

void products_in_problem(const Problem *problem, GArray *products) {
    // The equation between two addresses is what the proof turns on, so equations go first.
    for (int equations = 1; equations >= 0; equations--) {
        for (unsigned i = 0; i < problem->atoms->len; i++) {
            const Cond *atom = problem->atoms->pdata[i];
            if ((atom->kind == COND_ZERO) == equations)
                products_in_sum(problem, atom->term, products);
        }
    }
    for (unsigned i = 0; i < problem->column_count; i++)
        consider_multiples_of(problem, problem->columns[i], products);
}
