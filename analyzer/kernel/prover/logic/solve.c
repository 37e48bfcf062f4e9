// Solves the linear part, and splits into cases only on a disjunction that the solution breaks. A case that
// is refuted without the choice that led to it refutes its siblings too.
#include "analyzer/kernel/prover/logic/solve.h"

#include "analyzer/kernel/prover/logic/problem.h"

enum { MAX_DECISIONS = 63, STEPS_PER_QUESTION = 150000 };

struct Solver {
    Logic *logic;
    LinearSystem *system;
    GHashTable *answers; // Cond to its Answer, plus 1.
    uint64_t steps, last_step;
};

typedef struct {
    const Cond *cond;
    Reasons reasons;
} Literal;

typedef struct {
    Solver *solver;
    Problem *problem;
    GArray *chosen; // Of Literal: what the cases taken so far add to the facts.
    const Cond *decided[MAX_DECISIONS];
    unsigned depth;
    uint64_t last_step;
} Search;

Solver *solver_new(Logic *logic) {
    Solver *solver = ARENA_NEW(logic->arena, Solver);
    solver->logic = logic;
    solver->system = arena_own(logic->arena, linear_new(), (GDestroyNotify)linear_free);
    solver->answers = arena_hash_table(logic->arena, NULL, NULL);
    return solver;
}

void solver_set_budget(Solver *solver, uint64_t steps) {
    solver->last_step = solver->steps + steps;
}

bool solver_is_exhausted(const Solver *solver) {
    return solver->steps >= solver->last_step;
}

static unsigned literal_count(const Search *search) {
    return search->problem->facts->len + search->chosen->len;
}

static Literal literal_at(const Search *search, unsigned index) {
    const GPtrArray *facts = search->problem->facts;
    return index < facts->len ? (Literal){facts->pdata[index], 0}
                              : g_array_index(search->chosen, Literal, index - facts->len);
}

static void add_row(const Search *search, Literal literal) {
    const Term *term = literal.cond->term;
    if (literal.cond == cond_false)
        linear_add(search->solver->system, -1, false, literal.reasons);
    if (literal.cond->kind != COND_NON_NEGATIVE && literal.cond->kind != COND_ZERO)
        return;
    int64_t *row =
        linear_add(search->solver->system, term->constant, literal.cond->kind == COND_ZERO, literal.reasons);
    for (unsigned i = 0; i < term->count; i++)
        row[problem_column(search->problem, term->addends[i].monomial)] = term->addends[i].coefficient;
}

static bool solve_linear_part(const Search *search, Reasons *conflict) {
    Problem *problem = search->problem;
    LinearSystem *system = search->solver->system;
    linear_reset(system, problem->column_count);
    for (unsigned i = 0; i < literal_count(search); i++)
        add_row(search, literal_at(search, i));
    // The limits of a wide type prove nothing, and slow the elimination down.
    for (unsigned i = 0; i < problem->column_count; i++) {
        const Interval range = problem->columns[i]->range;
        if (range.low > INT32_MIN)
            linear_add(system, -range.low, false, 0)[i] = 1;
        if (range.high < INT32_MAX)
            linear_add(system, range.high, false, 0)[i] = -1;
    }
    return linear_solve(system, problem->values, conflict, &search->solver->steps);
}

static bool is_decided(const Search *search, const Cond *cond) {
    for (unsigned i = 0; i < search->depth; i++)
        if (search->decided[i] == cond)
            return true;
    return false;
}

// Finds a disjunction that the solution breaks. `is_exact` turns false if it breaks anything.
static bool find_broken(const Search *search, Literal *broken, bool *is_exact) {
    for (unsigned i = 0; i < literal_count(search); i++) {
        *broken = literal_at(search, i);
        if (problem_satisfies(search->problem, broken->cond))
            continue;
        *is_exact = false;
        const bool splits = broken->cond->kind == COND_OR || broken->cond->kind == COND_NON_ZERO;
        if (splits && !is_decided(search, broken->cond))
            return true;
    }
    return false;
}

static void choose(Search *search, const Cond *cond, Reasons reasons) {
    if (cond->kind == COND_AND) {
        choose(search, cond->left, reasons);
        choose(search, cond->right, reasons);
    } else {
        g_array_append_val(search->chosen, ((Literal){cond, reasons}));
    }
}

static void list_cases(Logic *logic, const Cond *cond, GPtrArray *cases) {
    if (cond->kind == COND_OR) {
        list_cases(logic, cond->left, cases);
        list_cases(logic, cond->right, cases);
    } else if (cond->kind == COND_NON_ZERO) {
        const Term *zero = term_constant(logic, 0);
        g_ptr_array_add(cases, (void *)cond_lt(logic, zero, cond->term));
        g_ptr_array_add(cases, (void *)cond_lt(logic, cond->term, zero));
    } else {
        g_ptr_array_add(cases, (void *)cond);
    }
}

static Answer search_cases(Search *search, Reasons *conflict);

static Answer split(Search *search, Literal broken, Reasons *conflict) {
    if (search->depth == MAX_DECISIONS)
        return ANSWER_UNKNOWN;
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    list_cases(search->solver->logic, broken.cond, cases);

    const Reasons decision = UINT64_C(1) << search->depth;
    const unsigned chosen_count = search->chosen->len;
    Answer answer = ANSWER_NEVER;
    *conflict = broken.reasons;
    search->decided[search->depth++] = broken.cond;
    for (unsigned i = 0; i < cases->len && answer == ANSWER_NEVER; i++) {
        Reasons reasons = 0;
        choose(search, cases->pdata[i], decision);
        answer = search_cases(search, &reasons);
        g_array_set_size(search->chosen, chosen_count);
        if (answer == ANSWER_NEVER && !(reasons & decision)) {
            *conflict = reasons;
            break;
        }
        *conflict |= reasons & ~decision;
    }
    search->depth--;
    return answer;
}

static Answer search_cases(Search *search, Reasons *conflict) {
    while (!search->problem->is_too_large && search->solver->steps < search->last_step) {
        if (!solve_linear_part(search, conflict))
            return ANSWER_NEVER;
        Literal broken = {0};
        bool is_exact = true;
        if (find_broken(search, &broken, &is_exact))
            return split(search, broken, conflict);
        if (!problem_add_lemma(search->problem))
            return is_exact && problem_products_agree(search->problem) ? ANSWER_POSSIBLE : ANSWER_UNKNOWN;
    }
    return ANSWER_UNKNOWN;
}

static Answer solve(Solver *solver, const Cond *cond, bool may_use_z3) {
    g_auto(Problem) problem;
    problem_init(&problem, solver->logic);
    problem_add(&problem, cond);
    solver->steps += problem.atoms->len;

    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(Literal));
    Search search = {
        .solver = solver,
        .problem = &problem,
        .chosen = chosen,
        .last_step = MIN(solver->last_step, solver->steps + STEPS_PER_QUESTION),
    };
    Reasons conflict = 0;
    Answer answer = search_cases(&search, &conflict);
    if (answer == ANSWER_UNKNOWN && may_use_z3 && !problem.is_too_large) {
        solver->steps += STEPS_PER_QUESTION;
        if (problem_refuted_by_z3(&problem))
            answer = ANSWER_NEVER;
    }
    g_hash_table_insert(solver->answers, (void *)cond, GINT_TO_POINTER(answer + 1));
    return answer;
}

static Answer ask(Solver *solver, const Cond *cond, bool may_use_z3) {
    if (cond == cond_false)
        return ANSWER_NEVER;
    const int known = GPOINTER_TO_INT(g_hash_table_lookup(solver->answers, cond)) - 1;
    if (known > ANSWER_UNKNOWN || (known == ANSWER_UNKNOWN && !may_use_z3))
        return (Answer)known;
    return solver_is_exhausted(solver) ? ANSWER_UNKNOWN : solve(solver, cond, may_use_z3);
}

Answer solver_ask(Solver *solver, const Cond *cond) {
    return ask(solver, cond, false);
}

Answer solver_ask_z3(Solver *solver, const Cond *cond) {
    return ask(solver, cond, true);
}
