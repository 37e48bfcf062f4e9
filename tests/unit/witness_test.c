#include "analyzer/frontend/frontend.h"
#include "analyzer/ir/eval.h"
#include "analyzer/kernel/witness/races.h"
#include "tests/support/support.h"

#include <string.h>

#define WHOLE_LAUNCH "// clcheck: local-size=4 global-size=8\n"

static const LaunchConstraints *shape_of(Arena *arena, const char *text, const Launch *given) {
    const Source *source = source_from_text(arena, "test.cl", text, strlen(text));
    const char *const flags[] = {"-cl-std=CL2.0", NULL};
    const Unit *unit =
        frontend_load(arena, source, LANGUAGE_OPENCL, &(FrontendOptions){.flags = flags}, NULL);
    assert_non_null(unit);
    assert_false(unit->has_errors);
    return launch_constraints_infer(arena, unit->kernels->pdata[0], given);
}

static RaceSearchResult search(Arena *arena, const char *text) {
    return search_races(arena, shape_of(arena, text, NULL), NULL);
}

static const Fault *only_fault(RaceSearchResult result, FaultKind kind) {
    assert_int_equal(result.faults->len, 1);
    const Fault *fault = result.faults->pdata[0];
    assert_int_equal(fault->kind, kind);
    return fault;
}

// Runs `body`, which sets `x`, and reads `x` off the element on which the work-items then race.
static int64_t computed(Arena *arena, const char *helpers, const char *body) {
    const char *text = arena_printf(arena,
                                    "%s\n" WHOLE_LAUNCH "kernel void k(global char *out) {\n"
                                    "long x = 0; %s; out[x] = get_global_id(0); }",
                                    helpers, body);
    return only_fault(search(arena, text), FAULT_DATA_RACE)->race.offset;
}

static void test_runs_every_construct(void **state) {
    static const struct {
        const char *helpers, *body;
        int64_t expected;
    } programs[] = {
        {"", "uchar c = 250; c += 10; x = c++ * 10; x += c", 45},
        {"", "int4 v = (int4)(1, 2, 3, 4); v.wx = v.xw; v.hi.x *= 2; x = v.x * 100 + v.z * 10 + v.w", 461},
        {"", "int2 v = (int2)(1, 5) > 3 ? (int2)(7) : (int2)(2); x = v.x * 10 + v.y + any(v == 7)", 28},
        {"", "x = as_uchar4(0x01020304).y + (int)dot((float2)(1, 2), (float2)(3, 4))", 14},
        {"", "union { uint word; uchar bytes[4]; } u = {0x0A0B0C0D}; u.bytes[0] = 1; x = u.word & 0xFFFF",
         0x0C01},
        {"", "int a[2][3] = {{1, 2, 3}, {4}}; int *p = &a[0][0] + 3; x = p[-1] * 10 + *p + p[1] + (p - a[0])",
         37},
        {"", "int a[8] = {0}; vstore3((int3)(1, 2, 3), 1, a); x = vload2(2, a).x * 10 + a[5]", 23},
        {"",
         "switch (get_local_size(0)) { case 3: x = 1; case 4: x += 2; default: x += 4; break; case 5: x = 9; }",
         6},
        {"", "again: if (++x < 5) goto again; do { if (x == 6) continue; x *= 2; } while (x++ < 30)", 47},
        {"", "int n = 0; x = (n && ++n) + (n || (n = 5)) + n", 6},
        {"typedef struct { char c; int n; } S; S make(int n) { S s = {1, n}; return s; }"
         "int sum(S a, S b) { a.n += b.n; return a.n; }",
         "S s = make(3); x = sum(make(10), make(20)) + sum(s, s) + s.n", 39},
        {"constant short table[] = {5, 6, 7}; void get(int i, long *to) { *to = table[i]; }", "get(2, &x)",
         7},
        {"",
         "x = work_group_reduce_add((int)get_local_id(0)) * 10 + work_group_broadcast((int)get_local_id(0), 2)",
         62},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        assert_int_equal(computed(*state, programs[i].helpers, programs[i].body), programs[i].expected);
}

static void test_whole_launch_is_a_proof(void **state) {
    const char *text =
        WHOLE_LAUNCH "kernel void k(global int *a, int v) { a[get_global_id(0) * 5 % 8] += v; }";
    assert_true(search(*state, text).is_proof);
}

static void test_run_with_a_choice_is_no_proof(void **state) {
    static const char *const kernels[] = {
        "kernel void k(global int *a) { a[get_global_id(0)] = 1; }",
        WHOLE_LAUNCH "kernel void k(global int *a, int n) { a[get_global_id(0) * n] = 1; }",
        WHOLE_LAUNCH "kernel void k(global int *a) { if (a[get_global_id(0)] * 3 == 999) a[0] = 1; }",
        WHOLE_LAUNCH "kernel void k(global int *a) { int i; a[get_global_id(0) + i] = 1; }",
        WHOLE_LAUNCH "void hidden(void); kernel void k(global int *a) { hidden(); }",
        WHOLE_LAUNCH "kernel void k(global int *a) { for (;;) a[get_global_id(0)]++; }",
        "// clcheck: local-size=64 global-size=65536\n"
        "kernel void k(global int *a) { if (get_group_id(0) == 77) a[0] = get_local_id(0); }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
        assert_false(search(*state, kernels[i]).is_proof);
}

static void test_same_value_is_only_a_note(void **state) {
    only_fault(
        search(*state, "kernel void k(global int *a, global int *b) { b[get_global_id(0)] = 0; *a = 1; }"),
        FAULT_SAME_VALUE);
}

static void test_witness_meets_the_assumptions(void **state) {
    const char *text = "// clcheck: assume n % 96 == 0 && n > 200 && get_local_size(0) == 32\n"
                       "kernel void k(global int *a, int n) { a[n] = get_local_id(0); }";
    const Launch *launch = &only_fault(search(*state, text), FAULT_DATA_RACE)->witness->launch;
    const int64_t n = scalar_load(type_int(4, true), launch->args[1].value).i;
    assert_true(n % 96 == 0 && n > 200);
    assert_int_equal(launch->local_size[0], 32);
    assert_int_equal(launch->args[0].size, 4 * (n + 1));
}

static void test_witness_holds_the_data_that_collides(void **state) {
    const char *text =
        "kernel void k(global const int *keys, global int *bins) { bins[keys[get_global_id(0)]]++; }";
    const Fault *fault = only_fault(search(*state, text), FAULT_DATA_RACE);
    const Witness *witness = fault->witness;
    unsigned matches = 0;
    for (size_t i = 0; i < witness->data_count * 2; i++) {
        const WitnessDatum *datum = &witness->data[i / 2];
        const WorkItem *item = &witness->items[i % 2];
        const uint64_t id = item->group_id[0] * witness->launch.local_size[0] + item->local_id[0];
        matches += datum->param == 0 && datum->offset == 4 * id &&
                   scalar_load(type_int(4, true), datum->bytes).i * 4 == fault->race.offset;
    }
    assert_int_equal(matches, 2);
}

static void test_argument_from_host_is_not_chosen(void **state) {
    const char *text = "kernel void k(global int *a, int stride) { a[get_global_id(0) * stride]++; }";
    const uint8_t zero[4] = {0};
    LaunchArg args[] = {{0}, {.value = zero, .size = sizeof zero}};
    assert_int_equal(search(*state, text).faults->len, 0);
    only_fault(search_races(*state, shape_of(*state, text, &(Launch){.args = args, .arg_count = 2}), NULL),
               FAULT_DATA_RACE);
}

static void test_shape_follows_the_ids_in_use(void **state) {
    const LaunchConstraints *constraints =
        shape_of(*state,
                 "kernel void k(global int *a) { int unused = get_local_id(0);"
                 "a[get_global_id(0)] = get_local_id(1); }",
                 NULL);
    assert_int_equal(constraints->dimensions, 2);
    assert_memory_equal(constraints->local_size, ((uint64_t[]){1, 0, 1}), sizeof constraints->local_size);
    assert_memory_equal(constraints->group_count, ((uint64_t[]){0, 1, 1}), sizeof constraints->group_count);
    assert_string_equal(
        constraints->assumed,
        "a launch in 2 dimensions, a local size of 1 in dimension 0, one group in dimension 1");
}

static void test_given_sizes_win_over_the_ids_in_use(void **state) {
    const LaunchConstraints *constraints = shape_of(
        *state,
        "// clcheck: local-size=8,2 global-size=20,2\nkernel void k(global int *a) { *a = get_local_id(0); }",
        NULL);
    assert_memory_equal(constraints->local_size, ((uint64_t[]){8, 2, 1}), sizeof constraints->local_size);
    assert_memory_equal(constraints->group_count, ((uint64_t[]){3, 1, 1}), sizeof constraints->group_count);
    assert_string_equal(constraints->assumed, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_runs_every_construct),
        cmocka_unit_test(test_whole_launch_is_a_proof),
        cmocka_unit_test(test_run_with_a_choice_is_no_proof),
        cmocka_unit_test(test_same_value_is_only_a_note),
        cmocka_unit_test(test_witness_meets_the_assumptions),
        cmocka_unit_test(test_witness_holds_the_data_that_collides),
        cmocka_unit_test(test_argument_from_host_is_not_chosen),
        cmocka_unit_test(test_shape_follows_the_ids_in_use),
        cmocka_unit_test(test_given_sizes_win_over_the_ids_in_use),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
