#include "analyzer/kernel/prover/logic/simplify.h"

#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/logic/products.h"
#include "analyzer/kernel/prover/logic/rewrite.h"

// Whether the digit cannot be 1 or more, on the side that `sign` gives.
static bool excludes_side(const SearchContext *effort, const Product *p, int64_t sign) {
    Logic *logic = effort->problem->logic;
    const Term *excess = term_offset(logic, term_scale(logic, p->digit, sign), -1);
    const Term *radix = term_offset(logic, p->radix, -MAX(p->radix->range.low, 0));
    return linearly_excludes(effort, cond_and(logic, cond_non_negative(logic, excess),
                                              cond_non_negative(logic, term_mul(logic, radix, excess))));
}

static bool separate(const SearchContext *effort, const Term *equation, const Product *p) {
    Problem *problem = effort->problem;
    Logic *logic = problem->logic;
    if (!excludes_side(effort, p, 1) || !excludes_side(effort, p, -1) ||
        !linearly_excludes(effort, cond_not(logic, cond_non_negative(logic, p->radix))))
        return false;
    problem_add(problem, cond_zero(logic, p->digit));
    problem_add(problem, cond_zero(logic, p->product));
    const Addend lead = p->product->addends[p->product->count - 1];
    const int64_t multiple = term_divide(logic, equation, lead.monomial, NULL)->constant / lead.coefficient;
    const Term *rest = term_sub(logic, equation, term_scale(logic, p->product, multiple));
    problem_add(problem, cond_zero(logic, rest));
    return true;
}

void separate_digits(const SearchContext *effort) {
    Problem *problem = effort->problem;
    g_autoptr(GArray) products = g_array_new(FALSE, FALSE, sizeof(Product));
    for (unsigned i = 0; i < problem->facts->len && *effort->steps < effort->last_step; i++) {
        const Cond *fact = problem->facts->pdata[i];
        g_array_set_size(products, 0);
        if (fact->kind == COND_ZERO)
            products_in_sum(problem, fact->term, products);
        for (unsigned j = 0; j < products->len; j++) {
            const Product *p = &g_array_index(products, Product, j);
            if (!problem_has(problem, cond_zero(problem->logic, p->digit)) && separate(effort, fact->term, p))
                break;
        }
    }
}

// The simpler value that `symbol` has wherever `*when` holds, for one of its two cases.
static const Term *case_of(Logic *logic, const Symbol *symbol, unsigned which, const Cond **when) {
    const Term *const *args = symbol->args;
    if (symbol->kind == SYMBOL_CHOICE) {
        *when = which ? cond_not(logic, symbol->cond) : symbol->cond;
        return args[which];
    }
    if (symbol->kind == SYMBOL_MINIMUM) {
        *when = cond_le(logic, args[which], args[1 - which]);
        return args[which];
    }
    if (which || (symbol->kind != SYMBOL_QUOTIENT && symbol->kind != SYMBOL_REMAINDER) ||
        symbol->tag == ROUND_DOWN)
        return NULL;
    *when = cond_and(logic, cond_non_negative(logic, args[0]),
                     cond_non_negative(logic, term_offset(logic, args[1], -1)));
    return (symbol->kind == SYMBOL_QUOTIENT ? term_quotient : term_remainder)(logic, ROUND_DOWN, args[0],
                                                                              args[1]);
}

static bool is_implied(const SearchContext *effort, const Cond *cond) {
    if (cond->kind == COND_AND)
        return is_implied(effort, cond->left) && is_implied(effort, cond->right);
    return problem_has(effort->problem, cond) ||
           linearly_excludes(effort, cond_not(effort->problem->logic, cond));
}

const Cond *settle_symbols(const SearchContext *effort, const Cond *cond) {
    const Problem *problem = effort->problem;
    Logic *logic = problem->logic;
    g_autoptr(Rewrite) settled = rewrite_new(logic);
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Symbol *symbol = problem->columns[i]->factors[0];
        for (unsigned which = 0; which < 2 && problem->columns[i]->degree == 1; which++) {
            const Cond *when = NULL;
            const Term *value = case_of(logic, symbol, which, &when);
            if (value && is_implied(effort, when)) {
                rewrite_bind(settled, symbol, value);
                cond = cond_and(logic, cond, when);
                break;
            }
        }
    }
    return rewrite_cond(settled, cond);
}
