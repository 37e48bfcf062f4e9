#include "analyzer/frontend/frontend.h"
#include "analyzer/ir/summary.h"
#include "tests/support/support.h"

#include <string.h>

static const Function *kernel_of(Arena *arena, const char *text) {
    const Source *source = source_from_text(arena, "test.cl", text, strlen(text));
    const Unit *unit = frontend_load(arena, source, LANGUAGE_OPENCL, &(FrontendOptions){0}, NULL);
    assert_non_null(unit);
    return unit->kernels->pdata[0];
}

static void test_takes_in_what_helpers_do(void **state) {
    const Summary *summary =
        kernel_of(*state, "int row(void) { int pad[10]; return get_global_id(1); }"
                          "int twice(int x) { int pad[4]; return 2 * x; }"
                          "float4 at(read_only image2d_t m) { return read_imagef(m, (int2)0); }"
                          "kernel void k(global int *a, read_only image2d_t m) {"
                          "    int x = twice(row()); atomic_add(a, x + at(m).x); }")
            ->summary;
    assert_int_equal(summary->calls->len, 3);
    assert_int_equal(summary->asked[OP_GLOBAL_ID], 1 << 1);
    assert_true(!summary->id_queries[0] && summary->id_queries[1]);
    assert_true(summary_calls(summary, BUILTIN_ATOMIC) && !summary_calls(summary, BUILTIN_BARRIER));
    assert_int_equal(summary->private_bytes, 4 + 40);
    assert_null(summary->image_accesses[0]);
    assert_string_equal(summary->image_accesses[1]->builtin.name, "read_imagef");
    assert_true(summary->has_effects && !summary->is_recursive && !summary->uses_local_memory);
    assert_false(((const Expr *)summary->calls->pdata[0])->call.function->summary->has_effects);
}

static void test_a_local_id_that_is_only_named_is_not_used(void **state) {
    const Summary *summary = kernel_of(*state, "kernel void k(global int *a, int d) {"
                                               "    int x = get_local_id(0), y = get_local_id(1);"
                                               "    a[y] = get_group_id(d); }")
                                 ->summary;
    assert_int_equal(summary->asked[OP_LOCAL_ID], 3);
    assert_int_equal(summary->used_local_ids, 2);
    assert_int_equal(summary->asked[OP_GROUP_ID], EVERY_DIMENSION | DIMENSION_BEYOND);
}

static void test_a_cycle_is_summarised_whole(void **state) {
    const Function *kernel =
        kernel_of(*state, "int inner(int n);"
                          "int outer(int n) { return n ? inner(n - 1) : get_global_id(2); }"
                          "int inner(int n) { return outer(n); }"
                          "kernel void k(global int *a) { *a = inner(3) + outer(1); }");
    g_autoptr(GPtrArray) reached = functions_reached(kernel);
    assert_int_equal(reached->len, 3);
    assert_ptr_equal(reached->pdata[0], kernel);
    for (unsigned i = 0; i < reached->len; i++) {
        const Summary *summary = ((const Function *)reached->pdata[i])->summary;
        assert_true(summary->is_recursive);
        assert_int_equal(summary->asked[OP_GLOBAL_ID], 1 << 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_takes_in_what_helpers_do),
        cmocka_unit_test(test_a_local_id_that_is_only_named_is_not_used),
        cmocka_unit_test(test_a_cycle_is_summarised_whole),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
