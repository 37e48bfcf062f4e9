// The prover's solver against Z3, on random problems. Each is built twice, as our condition and as Z3's
// formula, so that the folding which our constructors do is tested too. A problem gains one constraint at a
// time until we refute it: each model on the way must satisfy the formula, and Z3 must find the last one
// unsatisfiable. CLCHECK_SEEDS=FIRST:LAST tries other problems than the usual ones.
#include "tests/support/support.h"

#include "analyzer/kernel/prover/logic/digits.h"
#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/logic/simplify.h"

#include <z3.h>

enum { MAX_VARIABLES = 9, MAX_CONSTRAINTS = 10, USUAL_SEEDS = 150, TENSOR_SEEDS = 40, SEARCH_STEPS = 20000 };
// Random constraints over few variables bear on one another.
enum { USUAL_VARIABLES = 5 };
// Each export starts Z3 afresh, which takes milliseconds.
enum { EXPORT_PERIOD = 10 };

typedef struct {
    const Term *ours;
    Z3_ast theirs;
} TwinTerm;

typedef struct {
    const Cond *ours;
    Z3_ast theirs;
} TwinCond;

typedef struct {
    Z3_context z3;
    Logic *logic;
    GRand *random;
    bool is_linear;
    unsigned id_count; // The first variables vary, as ids do.
    unsigned variable_count;
    TwinTerm variables[MAX_VARIABLES];
    Z3_ast ranges; // Ours are part of the symbols.
} ProblemMaker;

static int pick(ProblemMaker *maker, int low, int high) {
    return g_rand_int_range(maker->random, low, high + 1);
}

static Z3_ast numeral(const ProblemMaker *maker, int64_t value) {
    return Z3_mk_int64(maker->z3, value, Z3_mk_int_sort(maker->z3));
}

static TwinTerm constant(const ProblemMaker *maker, int64_t value) {
    return (TwinTerm){term_constant(maker->logic, value), numeral(maker, value)};
}

static TwinTerm add_multiple(const ProblemMaker *maker, TwinTerm sum, int64_t factor, TwinTerm term) {
    Z3_ast multiple = Z3_mk_mul(maker->z3, 2, (Z3_ast[]){numeral(maker, factor), term.theirs});
    return (TwinTerm){term_add(maker->logic, sum.ours, term_scale(maker->logic, term.ours, factor)),
                      Z3_mk_add(maker->z3, 2, (Z3_ast[]){sum.theirs, multiple})};
}

static TwinCond both(const ProblemMaker *maker, TwinCond a, TwinCond b) {
    return (TwinCond){cond_and(maker->logic, a.ours, b.ours),
                      Z3_mk_and(maker->z3, 2, (Z3_ast[]){a.theirs, b.theirs})};
}

static TwinCond negation(const ProblemMaker *maker, TwinCond cond) {
    return (TwinCond){cond_not(maker->logic, cond.ours), Z3_mk_not(maker->z3, cond.theirs)};
}

static TwinCond equal(const ProblemMaker *maker, TwinTerm a, TwinTerm b) {
    return (TwinCond){cond_eq(maker->logic, a.ours, b.ours), Z3_mk_eq(maker->z3, a.theirs, b.theirs)};
}

static TwinCond less(const ProblemMaker *maker, TwinTerm a, TwinTerm b) {
    return (TwinCond){cond_lt(maker->logic, a.ours, b.ours), Z3_mk_lt(maker->z3, a.theirs, b.theirs)};
}

static void declare_variables(ProblemMaker *maker, const Interval *ranges, unsigned variable_count) {
    Z3_context z3 = maker->z3;
    maker->variable_count = variable_count;
    maker->ranges = Z3_mk_true(z3);
    for (unsigned i = 0; i < maker->variable_count; i++) {
        const Symbol symbol = {.kind = SYMBOL_PARAMETER,
                               .tag = i,
                               .traits = i < maker->id_count ? ON_ITEM : ON_LAUNCH,
                               .range = ranges[i]};
        Z3_ast theirs = Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)i), Z3_mk_int_sort(z3));
        maker->variables[i] = (TwinTerm){term_symbol(maker->logic, &symbol), theirs};
        Z3_ast bounds[3] = {maker->ranges};
        unsigned count = 1;
        if (ranges[i].low != INT64_MIN)
            bounds[count++] = Z3_mk_ge(z3, theirs, numeral(maker, ranges[i].low));
        if (ranges[i].high != INT64_MAX)
            bounds[count++] = Z3_mk_le(z3, theirs, numeral(maker, ranges[i].high));
        maker->ranges = Z3_mk_and(z3, count, bounds);
    }
}

typedef enum { PRODUCT, FLOOR_QUOTIENT, FLOOR_REMAINDER, C_QUOTIENT, C_REMAINDER } Operation;

// Z3 rounds down when the divisor is positive.
static Z3_ast apply_to_numeral(const ProblemMaker *maker, Operation operation, Z3_ast a, int64_t value) {
    Z3_context z3 = maker->z3;
    Z3_ast b = numeral(maker, value);
    if (operation == PRODUCT)
        return Z3_mk_mul(z3, 2, (Z3_ast[]){b, a});
    const bool is_quotient = operation == FLOOR_QUOTIENT || operation == C_QUOTIENT;
    Z3_ast (*const divide)(Z3_context, Z3_ast, Z3_ast) = is_quotient ? Z3_mk_div : Z3_mk_mod;
    if (operation == FLOOR_QUOTIENT || operation == FLOOR_REMAINDER)
        return divide(z3, a, b);
    return Z3_mk_ite(z3, Z3_mk_ge(z3, a, numeral(maker, 0)), divide(z3, a, b),
                     Z3_mk_unary_minus(z3, divide(z3, Z3_mk_unary_minus(z3, a), b)));
}

// `b` is a variable, a constant or their sum. Z3 gets a case for each of its values, so that the formula is
// linear and Z3 always decides it.
static TwinTerm apply(const ProblemMaker *maker, Operation operation, TwinTerm a, TwinTerm b) {
    const Interval range = b.ours->range;
    Z3_ast theirs = apply_to_numeral(maker, operation, a.theirs, range.low);
    for (int64_t value = range.low + 1; value <= range.high; value++)
        theirs = Z3_mk_ite(maker->z3, Z3_mk_eq(maker->z3, b.theirs, numeral(maker, value)),
                           apply_to_numeral(maker, operation, a.theirs, value), theirs);
    if (operation == PRODUCT)
        return (TwinTerm){term_mul(maker->logic, a.ours, b.ours), theirs};
    const bool is_quotient = operation == FLOOR_QUOTIENT || operation == C_QUOTIENT;
    const Rounding rounding = operation >= C_QUOTIENT ? ROUND_TO_ZERO : ROUND_DOWN;
    return (TwinTerm){(is_quotient ? term_quotient : term_remainder)(maker->logic, rounding, a.ours, b.ours),
                      theirs};
}

static TwinTerm random_variable(ProblemMaker *maker) {
    return maker->variables[pick(maker, 0, (int)maker->variable_count - 1)];
}

static TwinTerm random_sum(ProblemMaker *maker, unsigned depth);

static TwinTerm random_addend(ProblemMaker *maker, unsigned depth) {
    const TwinTerm variable = random_variable(maker);
    if (maker->is_linear || depth == 0 || pick(maker, 0, 2) == 0)
        return variable;
    const TwinTerm inner = random_sum(maker, depth - 1);
    const int kind = pick(maker, 0, 7);
    if (kind < 3)
        return apply(maker, PRODUCT, inner, variable);
    if (kind == 3)
        return (TwinTerm){
            term_minimum(maker->logic, inner.ours, variable.ours),
            Z3_mk_ite(maker->z3, less(maker, inner, variable).theirs, inner.theirs, variable.theirs)};
    // The solver defines a division only by a positive number.
    TwinTerm divisor = constant(maker, pick(maker, 1, 8));
    if (pick(maker, 0, 1))
        divisor = add_multiple(maker, constant(maker, MAX(0, 1 - variable.ours->range.low)), 1, variable);
    return apply(maker, (Operation)pick(maker, FLOOR_QUOTIENT, C_REMAINDER), inner, divisor);
}

static TwinTerm random_sum(ProblemMaker *maker, unsigned depth) {
    // Large coefficients leave gaps between the integer solutions of a linear problem.
    const int largest = maker->is_linear ? 9 : 2;
    TwinTerm sum = constant(maker, pick(maker, -2 * largest, 2 * largest));
    for (int count = pick(maker, 1, maker->is_linear ? 3 : 2); count > 0; count--) {
        const int factor = pick(maker, 0, 2) ? pick(maker, -largest, largest) : 1;
        sum = add_multiple(maker, sum, factor, random_addend(maker, depth));
    }
    return sum;
}

static TwinCond random_constraint(ProblemMaker *maker) {
    const int kind = pick(maker, 0, 9);
    if (kind < 2) {
        const TwinCond first = random_constraint(maker);
        return negation(maker, both(maker, first, random_constraint(maker)));
    }
    const TwinTerm left = random_sum(maker, pick(maker, 0, 3) ? 1 : 2);
    const TwinTerm right = pick(maker, 0, 1) ? random_variable(maker) : constant(maker, 0);
    if (kind < 7)
        return less(maker, left, right);
    return kind < 9 ? equal(maker, left, right) : negation(maker, equal(maker, left, right));
}

static TwinCond start_linear(ProblemMaker *maker) {
    maker->is_linear = true;
    Interval ranges[USUAL_VARIABLES];
    for (unsigned i = 0; i < USUAL_VARIABLES; i++) {
        ranges[i].low = pick(maker, 0, 3) ? pick(maker, -20, 0) : INT64_MIN;
        ranges[i].high = pick(maker, 0, 2) ? pick(maker, 1, 40) : INT64_MAX;
    }
    declare_variables(maker, ranges, USUAL_VARIABLES);
    return random_constraint(maker);
}

static TwinCond start_non_linear(ProblemMaker *maker) {
    Interval ranges[USUAL_VARIABLES];
    for (unsigned i = 0; i < USUAL_VARIABLES; i++) {
        ranges[i].low = pick(maker, 0, 1) ? 0 : pick(maker, -3, 2);
        ranges[i].high = ranges[i].low + pick(maker, 1, 6);
    }
    declare_variables(maker, ranges, USUAL_VARIABLES);
    return random_constraint(maker);
}

// What a race query looks like: two places in rows of one width meet, give or take a little.
static TwinCond start_two_indices(ProblemMaker *maker) {
    declare_variables(maker, (Interval[]){{0, 7}, {0, 7}, {0, 5}, {0, 5}, {pick(maker, 0, 2), 7}},
                      USUAL_VARIABLES);
    const TwinTerm *x = maker->variables, *y = x + 2, width = x[4];
    TwinCond problem = negation(maker, both(maker, equal(maker, x[0], x[1]), equal(maker, y[0], y[1])));
    TwinTerm indices[2];
    for (unsigned i = 0; i < 2; i++) {
        const TwinTerm offset = constant(maker, pick(maker, 0, 3) == 0);
        const TwinTerm limit = add_multiple(maker, constant(maker, pick(maker, 0, 3) == 0), 1, width);
        indices[i] = add_multiple(maker, apply(maker, PRODUCT, y[i], width), 1, x[i]);
        indices[i] = add_multiple(maker, indices[i], 1, offset);
        problem = both(maker, problem, less(maker, x[i], limit));
    }
    return both(maker, problem, equal(maker, indices[0], indices[1]));
}

// Mostly 0, and else 1 or -1: a problem that is all but unsatisfiable shows a lemma that claims too much.
static TwinTerm give_or_take(ProblemMaker *maker, TwinTerm term) {
    return add_multiple(maker, constant(maker, pick(maker, 0, 7) ? 0 : 2 * pick(maker, 0, 1) - 1), 1, term);
}

static TwinCond at_most(const ProblemMaker *maker, TwinTerm a, TwinTerm b) {
    return negation(maker, less(maker, b, a));
}

// Two elements of a tensor overlap, whose strides leave them room or nearly so.
static TwinCond start_two_strided_addresses(ProblemMaker *maker) {
    maker->id_count = 6;
    declare_variables(maker,
                      (Interval[]){{0, 3},
                                   {0, 3},
                                   {0, 2},
                                   {0, 2},
                                   {0, 2},
                                   {0, 2},
                                   {pick(maker, -1, 1), 3},
                                   {pick(maker, -2, 1), 8},
                                   {pick(maker, -2, 1), 26}},
                      MAX_VARIABLES);
    const TwinTerm *x = maker->variables, *y = x + 2, *z = x + 4, width = x[6], pitch = x[7], plane = x[8];
    const int size = pick(maker, 1, 2), step = pick(maker, 1, 2),
              shift = pick(maker, 0, 3) ? 0 : pick(maker, -1, 1);
    const TwinTerm zero = constant(maker, 0);
    TwinTerm distance =
        add_multiple(maker, give_or_take(maker, zero), shift, pick(maker, 0, 1) ? pitch : width);
    TwinCond same = equal(maker, zero, zero), facts = same;
    for (unsigned i = 0; i < 2; i++) {
        const int sign = i ? -1 : 1;
        distance = add_multiple(maker, distance, sign * size, x[i]);
        distance = add_multiple(maker, distance, sign * step, apply(maker, PRODUCT, pitch, y[i]));
        distance = add_multiple(maker, distance, sign, apply(maker, PRODUCT, plane, z[i]));
        facts = both(maker, facts, less(maker, x[i], give_or_take(maker, width)));
    }
    for (unsigned i = 0; i < maker->id_count; i += 2)
        same = both(maker, same, equal(maker, x[i], x[i + 1]));
    const TwinTerm row = add_multiple(maker, zero, step, pitch);
    facts =
        both(maker, facts, at_most(maker, give_or_take(maker, add_multiple(maker, zero, size, width)), row));
    facts =
        both(maker, facts,
             at_most(maker, give_or_take(maker, add_multiple(maker, zero, pick(maker, 0, 5) ? 3 : 2, row)),
                     plane));
    const TwinCond meet = size == 1 ? equal(maker, distance, zero)
                                    : both(maker, less(maker, constant(maker, -size), distance),
                                           less(maker, distance, constant(maker, size)));
    return both(maker, both(maker, meet, facts), negation(maker, same));
}

// The three digits of an index, in one of the usual spellings, or with a slip in it.
static void unpack(const ProblemMaker *maker, TwinTerm index, int spelling, TwinTerm *digits) {
    const TwinTerm w = maker->variables[2], h = maker->variables[3], area = apply(maker, PRODUCT, w, h);
    const TwinTerm rows = apply(maker, C_QUOTIENT, index, w), planes = apply(maker, C_QUOTIENT, index, area);
    const TwinTerm left = add_multiple(maker, index, -1, apply(maker, PRODUCT, planes, area));
    digits[0] = apply(maker, C_REMAINDER, spelling == 5 ? apply(maker, C_REMAINDER, index, h) : index, w);
    digits[1] = spelling == 2   ? apply(maker, C_QUOTIENT, apply(maker, C_REMAINDER, index, area), w)
                : spelling == 3 ? apply(maker, C_QUOTIENT, left, w)
                                : apply(maker, C_REMAINDER, rows, spelling == 4 ? w : h);
    digits[2] = spelling == 0 ? apply(maker, C_QUOTIENT, rows, h) : planes;
    if (spelling == 3)
        digits[0] = add_multiple(maker, left, -1, apply(maker, PRODUCT, digits[1], w));
}

// Two indices agree in their digits, or in the address that those make in another order.
static TwinCond start_two_unpacked_indices(ProblemMaker *maker) {
    maker->id_count = 2;
    const int least = pick(maker, 0, 3) ? 0 : -3;
    declare_variables(maker, (Interval[]){{least, 13}, {least, 13}, {1, 3}, {1, 3}}, 4);
    const int spelling = pick(maker, 0, 5);
    TwinTerm digits[2][3], addresses[2];
    for (unsigned i = 0; i < 2; i++) {
        unpack(maker, maker->variables[i], spelling, digits[i]);
        const TwinTerm column =
            add_multiple(maker, digits[i][0], 1, apply(maker, PRODUCT, digits[i][2], maker->variables[2]));
        addresses[i] =
            add_multiple(maker, digits[i][1], 1, apply(maker, PRODUCT, column, maker->variables[3]));
    }
    TwinCond problem = negation(maker, equal(maker, maker->variables[0], maker->variables[1]));
    if (pick(maker, 0, 1))
        return both(maker, equal(maker, addresses[0], addresses[1]), problem);
    for (unsigned i = 0; i < 3; i++)
        if (pick(maker, 0, 5))
            problem = both(maker, problem, equal(maker, digits[0][i], digits[1][i]));
    return problem;
}

static bool z3_refutes(const ProblemMaker *maker, Z3_ast formula) {
    Z3_solver solver = Z3_mk_simple_solver(maker->z3);
    Z3_solver_inc_ref(maker->z3, solver);
    Z3_solver_assert(maker->z3, solver, formula);
    const Z3_lbool answer = Z3_solver_check(maker->z3, solver);
    Z3_solver_dec_ref(maker->z3, solver);
    assert_int_not_equal(answer, Z3_L_UNDEF);
    return answer == Z3_L_FALSE;
}

// The solver's interface gives no model, so this asks the search behind it.
static Answer search_for_model(const ProblemMaker *maker, const Cond *cond, Z3_ast *model) {
    g_auto(Problem) problem;
    problem_init(&problem, maker->logic);
    problem_add(&problem, cond);
    g_autoptr(LinearSystem) system = linear_new();
    uint64_t steps = 0;
    const Answer answer = search_problem(&(SearchContext){&problem, system, &steps, SEARCH_STEPS});
    for (unsigned i = 0; answer == ANSWER_SAT && i < maker->variable_count; i++) {
        const Term *variable = maker->variables[i].ours;
        const int64_t any = CLAMP(0, variable->range.low, variable->range.high);
        model[i] =
            numeral(maker, problem_covers(&problem, variable) ? problem_value(&problem, variable) : any);
    }
    return answer;
}

static bool solver_refutes(const Cond *cond, bool is_side_condition G_GNUC_UNUSED, void *solver) {
    solver_set_budget(solver, SEARCH_STEPS);
    return solver_ask(solver, cond) == ANSWER_UNSAT;
}

// The solver turns to digits only where a short search fails, which on problems this small is seldom.
static bool digits_refute_alone(const ProblemMaker *maker, Solver *solver, const Cond *cond) {
    return maker->id_count > 0 && digits_refute(maker->logic, cond, solver_refutes, solver);
}

// Our last tier, which few problems this small would reach.
static bool export_refutes(const ProblemMaker *maker, const Cond *cond) {
    g_auto(Problem) problem;
    problem_init(&problem, maker->logic);
    problem_add(&problem, cond);
    return !problem.is_too_large && problem_refuted_by_z3(&problem);
}

static bool satisfies(const ProblemMaker *maker, const Z3_ast *model, Z3_ast formula) {
    Z3_ast variables[MAX_VARIABLES];
    for (unsigned i = 0; i < maker->variable_count; i++)
        variables[i] = maker->variables[i].theirs;
    Z3_ast closed = Z3_substitute(maker->z3, formula, maker->variable_count, variables, model);
    return Z3_get_bool_value(maker->z3, Z3_simplify(maker->z3, closed)) == Z3_L_TRUE;
}

typedef struct {
    unsigned models, refutations, by_digits, wrong_answers;
} AnswerCounts;

static void check_problem(ProblemMaker *maker, TwinCond problem, unsigned seed, AnswerCounts *counts) {
    Solver *solver = solver_new(maker->logic);
    for (unsigned i = 0; i < MAX_CONSTRAINTS; i++) {
        Z3_ast formula = Z3_mk_and(maker->z3, 2, (Z3_ast[]){maker->ranges, problem.theirs});
        Z3_ast model[MAX_VARIABLES];
        const Answer searched = search_for_model(maker, problem.ours, model);
        solver_set_budget(solver, SEARCH_STEPS);
        const Answer answer = solver_ask_z3(solver, problem.ours);
        const bool is_by_digits = digits_refute_alone(maker, solver, problem.ours);
        counts->by_digits += is_by_digits;
        const bool is_refuted = is_by_digits || answer == ANSWER_UNSAT || searched == ANSWER_UNSAT ||
                                (seed % EXPORT_PERIOD == 0 && export_refutes(maker, problem.ours));

        const char *fault = NULL;
        if (is_refuted && !z3_refutes(maker, formula))
            fault = "refuted what Z3 satisfies";
        else if (searched == ANSWER_SAT && !satisfies(maker, model, formula))
            fault = "gave a model that does not satisfy";
        else if (answer == ANSWER_SAT && searched != ANSWER_SAT && z3_refutes(maker, formula))
            fault = "satisfied what Z3 refutes";
        if (fault)
            print_error("seed %u: we %s:\n%s\n", seed, fault, Z3_ast_to_string(maker->z3, formula));
        counts->wrong_answers += fault != NULL;
        counts->models += searched == ANSWER_SAT;
        counts->refutations += is_refuted && problem.ours != cond_false;
        if (is_refuted || fault)
            return;
        problem = both(maker, problem, random_constraint(maker));
    }
}

static AnswerCounts check_problems(TwinCond (*start)(ProblemMaker *), unsigned seeds) {
    unsigned first = 0, last = seeds;
    if (g_getenv("CLCHECK_SEEDS")) {
        char *colon = NULL;
        first = (unsigned)g_ascii_strtoull(g_getenv("CLCHECK_SEEDS"), &colon, 10);
        assert_int_equal(*colon, ':');
        last = (unsigned)g_ascii_strtoull(colon + 1, NULL, 10);
    }

    Z3_context z3 = Z3_mk_context(NULL);
    AnswerCounts counts = {0};
    for (unsigned seed = first; seed < last; seed++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        ProblemMaker maker = {.z3 = z3, .logic = logic_new(arena), .random = random};
        check_problem(&maker, start(&maker), seed, &counts);
    }
    Z3_del_context(z3);

    print_message("%u models, %u refutations, %u by digits\n", counts.models, counts.refutations,
                  counts.by_digits);
    assert_int_equal(counts.wrong_answers, 0);
    // A solver that always gave up would never be wrong.
    assert_true(counts.models >= (last - first) / 2);
    assert_true(counts.refutations >= (last - first) / 4);
    return counts;
}

static void test_linear_problems(void **state G_GNUC_UNUSED) {
    check_problems(start_linear, USUAL_SEEDS);
}

static void test_products_quotients_and_remainders(void **state G_GNUC_UNUSED) {
    check_problems(start_non_linear, USUAL_SEEDS);
}

static void test_indices_that_nearly_meet(void **state G_GNUC_UNUSED) {
    check_problems(start_two_indices, USUAL_SEEDS);
}

static void test_strided_addresses_that_nearly_meet(void **state G_GNUC_UNUSED) {
    assert_true(check_problems(start_two_strided_addresses, TENSOR_SEEDS).by_digits > 0);
}

static void test_indices_that_are_unpacked(void **state G_GNUC_UNUSED) {
    assert_true(check_problems(start_two_unpacked_indices, TENSOR_SEEDS).by_digits > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_linear_problems),
        cmocka_unit_test(test_products_quotients_and_remainders),
        cmocka_unit_test(test_indices_that_nearly_meet),
        cmocka_unit_test(test_strided_addresses_that_nearly_meet),
        cmocka_unit_test(test_indices_that_are_unpacked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
