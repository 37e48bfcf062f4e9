#include "analyzer/frontend/frontend.h"
#include "analyzer/kernel/buffers.h"
#include "tests/support/support.h"

#include <string.h>

// Of `kernel void k(global int *a, local int *t, int n)`, in 4096 work-items. `n` may be NULL.
static const BufferUse *uses_of(Arena *arena, const char *body, uint64_t local_size, const int32_t *n) {
    const char *text = arena_printf(
        arena, "kernel void k(global int *a, local int *t, int n) { int i = get_global_id(0); %s; }", body);
    const Source *source = source_from_text(arena, "test.cl", text, strlen(text));
    const Unit *unit = frontend_load(arena, source, LANGUAGE_OPENCL, &(FrontendOptions){0}, NULL);
    LaunchArg args[] = {{.size = 16000}, {.size = 64}, {.value = (const uint8_t *)n, .size = sizeof *n}};
    const Launch launch = {.dimensions = 1,
                           .local_size = {local_size},
                           .global_size = {4096},
                           .args = args,
                           .arg_count = G_N_ELEMENTS(args)};
    return kernel_buffer_uses(arena, unit->kernels->pdata[0], &launch);
}

static void test_finds_the_furthest_access_past_a_given_size(void **state) {
    assert_int_equal(uses_of(*state, "a[i] = 1", 0, NULL)[0].overrun->offset, 4095 * 4);
    assert_int_equal(uses_of(*state, "t[get_local_id(0)] = 1", 64, NULL)[1].overrun->offset, 63 * 4);
    assert_non_null(uses_of(*state, "if (i < n) a[i] = 1", 64, &(int32_t){4096})[0].overrun);
    assert_null(uses_of(*state, "if (i < n) a[i] = 1", 64, &(int32_t){4000})[0].overrun);
}

static void test_an_overrun_never_hangs_on_what_is_unknown(void **state) {
    assert_null(uses_of(*state, "if (i < n) a[i] = 1", 64, NULL)[0].overrun);
    assert_null(uses_of(*state, "t[get_local_id(0)] = 1", 0, NULL)[1].overrun);
    assert_null(uses_of(*state, "t[a[0] * 100] = 1", 64, NULL)[1].overrun);
}

static void test_tells_sure_reads_and_writes(void **state) {
    const BufferUse *guarded = uses_of(*state, "if (i < n) a[i] = 1", 0, NULL);
    assert_non_null(guarded->write);
    assert_null(guarded->read);
    assert_non_null(uses_of(*state, "atomic_inc(a)", 0, NULL)->read);
    assert_null(uses_of(*state, "if (n) a[i] = 1", 0, NULL)->write);
    assert_non_null(uses_of(*state, "if (n) a[i] = 1", 0, &(int32_t){1})->write);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_the_furthest_access_past_a_given_size),
        cmocka_unit_test(test_an_overrun_never_hangs_on_what_is_unknown),
        cmocka_unit_test(test_tells_sure_reads_and_writes),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
