// The search itself, on a kernel's `assume` lines, with small integers as every variable's candidates.
#include "tests/support/support.h"

#include "analyzer/frontend/frontend.h"
#include "analyzer/kernel/launch_solver.h"

#include <string.h>

enum { LARGEST_CANDIDATE = 40, LARGEST_GROUP = 32 };
enum { GROUPS, LOCAL, M, N, VARIABLE_COUNT };

typedef struct {
    Arena *arena;
    LaunchProblem problem;
    Scalar assignment[VARIABLE_COUNT];
    Launch launch;
    LaunchArg args[2];
    int32_t values[2];
} SolverFixture;

static void small_integers(const LaunchConflict *conflict, GArray *values) {
    for (Scalar value = {.i = 1}; value.i <= LARGEST_CANDIDATE; value.i++)
        g_array_append_val(values, value);
    (void)conflict;
}

static bool apply(const LaunchProblem *problem, const Scalar *assignment, const bool *is_moved) {
    SolverFixture *fixture = problem->data;
    fixture->launch.local_size[0] = assignment[LOCAL].u;
    fixture->launch.global_size[0] = assignment[LOCAL].u * assignment[GROUPS].u;
    fixture->values[0] = (int32_t)assignment[M].i;
    fixture->values[1] = (int32_t)assignment[N].i;
    (void)is_moved;
    return assignment[LOCAL].u <= LARGEST_GROUP;
}

// It starts from 2 groups of 4, with m and n at 1, and all in one stage.
static SolverFixture *assuming(Arena *arena, const char *assumption) {
    const char *text =
        arena_printf(arena, "// clcheck: assume %s\nkernel void k(int m, int n) {}", assumption);
    const Unit *unit = frontend_load(arena, source_from_text(arena, "k.cl", text, strlen(text)),
                                     LANGUAGE_OPENCL, &(FrontendOptions){0}, NULL);
    assert_non_null(unit);
    const Function *kernel = unit->kernels->pdata[0];

    SolverFixture *fixture = ARENA_NEW(arena, SolverFixture);
    *fixture = (SolverFixture){
        .arena = arena,
        .problem = {.variables = arena_array(arena, sizeof(LaunchVariable)),
                    .conditions = arena_array(arena, sizeof(LaunchCondition)),
                    .apply = apply,
                    .launch = &fixture->launch,
                    .data = fixture,
                    .max_moves = 8,
                    .max_checks = UINT64_MAX},
        .assignment = {[GROUPS].i = 2, [LOCAL].i = 4, [M].i = 1, [N].i = 1},
        .launch = {.dimensions = 1, .args = fixture->args, .arg_count = 2},
        .args = {{(uint8_t *)&fixture->values[0], 4}, {(uint8_t *)&fixture->values[1], 4}},
    };
    const Type *type = type_int(4, true);
    const LaunchVariable variables[] = {
        [GROUPS] = {VARIABLE_GROUP_COUNT, 0, type, 0, small_integers},
        [LOCAL] = {VARIABLE_LOCAL_SIZE, 0, type, 0, small_integers},
        [M] = {VARIABLE_ARGUMENT, 0, type, 0, small_integers},
        [N] = {VARIABLE_ARGUMENT, 1, type, 0, small_integers},
    };
    g_array_append_vals(fixture->problem.variables, variables, VARIABLE_COUNT);
    launch_add_assumptions(arena, &fixture->problem, kernel->spec);
    return fixture;
}

static const char *describe(const SolverFixture *fixture, bool is_solved) {
    const Scalar *values = fixture->assignment;
    return arena_printf(fixture->arena, "%s%d groups of %d, m=%d n=%d",
                        is_solved ? "" : "unsolved: ", (int)values[GROUPS].i, (int)values[LOCAL].i,
                        (int)values[M].i, (int)values[N].i);
}

static const char *solve(SolverFixture *fixture) {
    const bool is_solved = launch_solve(&fixture->problem, fixture->assignment);
    if (is_solved)
        assert_null(launch_first_violated(&fixture->problem));
    return describe(fixture, is_solved);
}

static void test_only_what_is_violated_moves(void **state) {
    assert_string_equal(solve(assuming(*state, "m > 0")), "2 groups of 4, m=1 n=1");
    assert_string_equal(solve(assuming(*state, "m > 0 && n % 8 == 0")), "2 groups of 4, m=1 n=8");
}

static void test_a_query_leads_to_its_variables(void **state) {
    assert_string_equal(solve(assuming(*state, "get_num_groups(0) == 5")), "5 groups of 4, m=1 n=1");
    assert_string_equal(solve(assuming(*state, "get_local_size(0) == 5")), "2 groups of 5, m=1 n=1");
    assert_string_equal(solve(assuming(*state, "get_global_size(0) == 12")), "3 groups of 4, m=1 n=1");
    assert_string_equal(solve(assuming(*state, "get_global_size(0) == 10")), "2 groups of 5, m=1 n=1");
}

static void test_the_move_with_the_fewest_conflicts_is_made(void **state) {
    assert_string_equal(solve(assuming(*state, "m + n == 10 && m < 3")), "2 groups of 4, m=1 n=9");
    assert_string_equal(solve(assuming(*state, "m > 5 && n == 2 * m")), "2 groups of 4, m=6 n=12");
}

static void test_a_later_stage_gives_way(void **state) {
    for (unsigned later = M; later <= N; later++) {
        SolverFixture *fixture = assuming(*state, "m + n == 10");
        launch_variable(&fixture->problem, later)->stage = 1;
        assert_string_equal(solve(fixture), later == M ? "2 groups of 4, m=9 n=1" : "2 groups of 4, m=1 n=9");
    }
}

static void test_one_stage_ignores_the_conditions_of_others(void **state) {
    SolverFixture *fixture = assuming(*state, "get_local_size(0) == 8 && m > get_local_size(0) && m == n");
    launch_variable(&fixture->problem, M)->stage = 1;
    launch_variable(&fixture->problem, N)->stage = 2;
    assert_string_equal(describe(fixture, launch_solve_stage(&fixture->problem, fixture->assignment, 1)),
                        "2 groups of 4, m=5 n=1");
}

static void test_a_failure_leaves_the_assignment(void **state) {
    static const char *const impossible[] = {"m > 9 && m < 3", "m == 7 && 1 > 2", "get_local_size(0) == 33"};
    for (size_t i = 0; i < G_N_ELEMENTS(impossible); i++)
        assert_string_equal(solve(assuming(*state, impossible[i])), "unsolved: 2 groups of 4, m=1 n=1");
}

static void test_moves_and_checks_are_limited(void **state) {
    SolverFixture *fixture = assuming(*state, "m == 30 && n == 30");
    fixture->problem.max_moves = 1;
    assert_string_equal(solve(fixture), "unsolved: 2 groups of 4, m=1 n=1");

    fixture = assuming(*state, "m == 30");
    fixture->problem.max_checks = 10;
    assert_string_equal(solve(fixture), "unsolved: 2 groups of 4, m=1 n=1");
    assert_int_equal(fixture->problem.checks, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_what_is_violated_moves),
        cmocka_unit_test(test_a_query_leads_to_its_variables),
        cmocka_unit_test(test_the_move_with_the_fewest_conflicts_is_made),
        cmocka_unit_test(test_a_later_stage_gives_way),
        cmocka_unit_test(test_one_stage_ignores_the_conditions_of_others),
        cmocka_unit_test(test_a_failure_leaves_the_assignment),
        cmocka_unit_test(test_moves_and_checks_are_limited),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
