// Runs the example of each kind of precondition and of each objection, and reads in the dump what the row
// did.
#include "analyzer/core/dump.h"
#include "analyzer/frontend/frontend.h"
#include "analyzer/kernel/prover/objections.h"
#include "analyzer/kernel/prover/preconditions.h"
#include "tests/support/support.h"

#include <string.h>

// The words of the examples. They also have buffers `a` and `b`, arguments `n`, `m`, `w` and `h`, and a tile
// `t`. The first of two lines goes before the kernel.
#define WORDS                                                                                                \
    "#define gid (int)get_global_id(0)\n"                                                                    \
    "#define row (int)get_global_id(1)\n"                                                                    \
    "#define lid (int)get_local_id(0)\n"                                                                     \
    "#define group (int)get_group_id(0)\n"                                                                   \
    "#define size (int)get_local_size(0)\n"                                                                  \
    "#define sync barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"                                     \
    "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"

typedef struct {
    const Proofs *proofs;
    const char *dump;
} ExampleOutcome;

// The prover alone, since a witness would make a condition moot.
static ExampleOutcome prove_example(Arena *arena, const char *assumption, const char *example) {
    const char *end_of_head = strchr(example, '\n'), *body = end_of_head ? end_of_head : example;
    const char *text = arena_printf(
        arena,
        WORDS
        "%s%s\n%.*s\nkernel void k(global int *a, global int *b, int n, int m, int w, int h) {%s\n%s\n}",
        assumption ? "// clcheck: assume " : "", assumption ? assumption : "", (int)(body - example), example,
        strstr(body, "t[") ? " local int t[256];" : "", body);
    const char *const flags[] = {"-cl-std=CL2.0", NULL};
    const Unit *unit = frontend_load(arena, source_from_text(arena, "test.cl", text, strlen(text)),
                                     LANGUAGE_OPENCL, &(FrontendOptions){.flags = flags}, NULL);
    assert_false(unit->has_errors);
    g_autoptr(GString) dump = g_string_new(NULL);
    dump_collect(1U << DUMP_QUERIES, dump);
    const Launch host = {.dimensions = 1, .is_local_size_null = true};
    const Launch *given = strstr(example, "The host passes no local size") ? &host : NULL;
    Prover *prover = prover_new(arena, launch_constraints_infer(arena, unit->kernels->pdata[0], given));
    prover_try_harder(prover);
    dump_collect(0, NULL);
    return (ExampleOutcome){prover_proofs(prover), arena_strdup(arena, dump->str)};
}

static void test_each_kind_of_condition_is_found_and_proves_its_example(void **state) {
    unsigned failures = 0;
    for (PreconditionKind kind = 0; kind < PRECONDITION_KIND_COUNT; kind++) {
        const PreconditionRow *row = &precondition_rows[kind];
        const ExampleOutcome found = prove_example(*state, NULL, row->example);
        const char *condition = found.proofs->condition;
        if (!condition || !strstr(found.dump, arena_printf(*state, ", by %s\n", row->name)) ||
            !proofs_leave_only_bounds(prove_example(*state, condition, row->example).proofs)) {
            print_error("%s: %s\n%s", row->name, row->example, found.dump);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

static void test_each_objection_leaves_its_example_without_a_condition(void **state) {
    unsigned failures = 0;
    for (const Objection *row = objections; row->name; row++) {
        const ExampleOutcome outcome = prove_example(*state, NULL, row->example);
        if (outcome.proofs->condition ||
            !strstr(outcome.dump, arena_printf(*state, "turned down by %s\n", row->name))) {
            print_error("%s: %s\n%s", row->name, row->example, outcome.dump);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_condition_is_found_and_proves_its_example),
        cmocka_unit_test(test_each_objection_leaves_its_example_without_a_condition),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
