#include "analyzer/frontend/compile.h"
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

// Each of `conditions` must evaluate to `expected`: 1, or -1 for no value.
static void evaluate_all(Arena *arena, const char *const *conditions, size_t count, int expected) {
    g_autoptr(GString) text = g_string_new("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                           "constant int table[] = {5, 6};\n"
                                           "constant struct { int a; int2 b; } pair = {1, (int2)(2, 3)};\n"
                                           "void f(int n) {\n"
                                           "const int ring = ring + ring, copy = n;\n");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "int result%zu = %s;\n", i, conditions[i]);
    g_string_append(text, "}\n");
    const Unit *unit =
        compile_unit(arena, source_from_text(arena, "f.cl", text->str, text->len), LANGUAGE_OPENCL,
                     &(FrontendOptions){.flags = (const char *[]){"-cl-std=CL2.0", NULL}}, NULL);
    assert_false(unit->has_errors);

    const Function *function = g_ptr_array_index(unit->functions, 0);
    for (size_t i = 0; i < count; i++) {
        Scalar value;
        if (!eval_expr(function->variables[function->variable_count - count + i]->init, NULL, NULL, &value))
            value.i = -1;
        if (value.i != expected)
            fail_msg("'%s' gave %d", conditions[i], (int)value.i);
    }
}

#define EVALUATE(expected, ...)                                                                              \
    evaluate_all(*state, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})),       \
                 expected)

static void test_operators_follow_opencl(void **state) {
    EVALUATE(1, "INT_MAX + 1 == INT_MIN", "0u - 1 == UINT_MAX", "-1 > 0u", "1 << 33 == 2", "-8 >> 1 == -4",
             "-7 / 2 == -3", "-7 % 2 == -1", "LONG_MIN / -1 == LONG_MIN", "(uchar)257 == 1", "(bool)256",
             "(int)-1.9f == -1", "16777216.0f + 1 == 16777216.0f", "(half)2049 == (half)2048",
             "as_uint(1.0f) == 0x3f800000", "!(0 && 1 / 0)", "0.5f && 2", "((int2)(1, 2) < 2).x == -1",
             "((int2)(1, -1) ? (int2)(5) : (int2)(6)).x == 6", "table[1] + pair.b.y == 9");
}

static void test_integer_builtins(void **state) {
    EVALUATE(1, "abs(INT_MIN) == 0x80000000u", "abs_diff(-3, 4) == 7", "clamp(9, 0, 5) == 5",
             "max(1u, UINT_MAX) == UINT_MAX", "mad24(2, 3, 4) == 10",
             "mul_hi(ULONG_MAX, ULONG_MAX) == ULONG_MAX - 1", "mul_hi(-1, 1) == -1",
             "hadd(INT_MAX, INT_MAX) == INT_MAX", "rhadd(1, 2) == 2", "add_sat(INT_MAX, 1) == INT_MAX",
             "sub_sat(1u, 2u) == 0", "mad_sat(ULONG_MAX, ULONG_MAX, 0ul) == ULONG_MAX",
             "rotate((uchar)0x81, (uchar)9) == 3", "clz((short)1) == 15", "clz(0) == 32", "ctz(8) == 3",
             "popcount((char)-1) == 8", "upsample((char)-1, (uchar)2) == -254", "select(1, 2, 3) == 2",
             "select((int2)(1), (int2)(2), (int2)(3)).x == 1", "bitselect(0xf0, 0x0f, 0x3c) == 0xcc");
}

static void test_floating_builtins_and_conversions(void **state) {
    EVALUATE(1, "sqrt(2.0f) == 1.41421356f", "sinpi(1e6f) == 0", "cospi(3.0f) == -1", "rootn(-8.0f, 3) == -2",
             "ldexp(1.0f, -2) == 0.25f", "fmax(NAN, 1.0f) == 1", "mix(2.0f, 4.0f, 0.5f) == 3",
             "nextafter(1.0f, 2.0f) == 1 + FLT_EPSILON", "isnan((float2)(NAN)).x == -1",
             "!isnormal(FLT_MIN / 2)", "convert_uchar_sat(300) == 255", "convert_uint_sat(-1) == 0",
             "convert_int_sat(NAN) == 0", "convert_int_rte(2.5f) == 2", "convert_int_rtn(-0.5f) == -1",
             "convert_float_rtp(16777217) == 16777218.0f", "convert_float_rtz(-16777219) == -16777218.0f");
}

static void test_any_and_all_test_top_bits(void **state) {
    const Scalar lanes[] = {{.i = -1}, {.i = INT32_MIN}, {.i = 1}, {.i = 0}};
    assert_true(eval_any_all(OP_ALL, lanes, 2));
    assert_false(eval_any_all(OP_ALL, lanes, 3));
    assert_true(eval_any_all(OP_ANY, lanes, 4));
    assert_false(eval_any_all(OP_ANY, lanes + 2, 2));
    (void)state;
}

static void test_geometric_builtins(void **state) {
    static const double a[] = {3, 4, 0, 12}, b[] = {1, 2, 1, 5}, zeros[4], huge[] = {0x3p1000, 0x4p1000};
    static const struct {
        BuiltinOp op;
        const double *a, *b;
        unsigned count, lane;
        double expected;
    } cases[] = {
        {OP_DOT, a, b, 4, 0, 71},           {OP_LENGTH, a, NULL, 4, 0, 13},
        {OP_DISTANCE, a, b, 3, 0, 3},       {OP_LENGTH, huge, NULL, 2, 0, 0x5p1000},
        {OP_CROSS, a, b, 4, 0, 4},          {OP_CROSS, a, b, 4, 1, -3},
        {OP_CROSS, a, b, 4, 2, 2},          {OP_CROSS, a, b, 4, 3, 0},
        {OP_NORMALIZE, a, NULL, 2, 1, 0.8}, {OP_NORMALIZE, zeros, NULL, 4, 1, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const double value =
            eval_geometric(cases[i].op, cases[i].a, cases[i].b, cases[i].count, cases[i].lane);
        if (!(fabs(value - cases[i].expected) <= 1e-15 * fabs(cases[i].expected)))
            fail_msg("case %zu gave %g", i, value);
    }
    (void)state;
}

static void test_combining_with_the_identity_changes_nothing(void **state) {
    static const struct {
        BuiltinOp op;
        int64_t of_6_and_minus_3;
    } cases[] = {{OP_ADD, 3}, {OP_MUL, -18}, {OP_MIN, -3}, {OP_MAX, 6},
                 {OP_AND, 4}, {OP_OR, -1},   {OP_XOR, -5}};
    const Type *type = type_int(4, true);
    const Scalar a = {.i = 6}, b = {.i = -3};
    Scalar result;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(eval_combine(cases[i].op, type, a, b, &result));
        assert_int_equal(result.i, cases[i].of_6_and_minus_3);
        assert_true(eval_combine(cases[i].op, type, eval_identity(cases[i].op, type), b, &result));
        assert_int_equal(result.i, b.i);
    }
    assert_true(eval_identity(OP_MAX, type_float(4)).f == -INFINITY);
    assert_false(eval_combine(OP_OTHER, type, a, b, &result));
    (void)state;
}

static void test_ids_and_sizes(void **state) {
    const Launch launch = {.dimensions = 2, .local_size = {4, 2, 1}, .global_size = {12, 10, 1}};
    const WorkItem item = {.local_id = {3, 1}, .group_id = {2, 4}};
    static const struct {
        BuiltinOp op;
        uint64_t dimension, expected;
    } cases[] = {
        {OP_WORK_DIM, 0, 2},           {OP_LOCAL_SIZE, 1, 2},    {OP_GLOBAL_SIZE, 0, 12},
        {OP_NUM_GROUPS, 1, 5},         {OP_LOCAL_ID, 0, 3},      {OP_GROUP_ID, 1, 4},
        {OP_GLOBAL_ID, 0, 11},         {OP_GLOBAL_OFFSET, 0, 0}, {OP_LOCAL_LINEAR_ID, 0, 7},
        {OP_GLOBAL_LINEAR_ID, 0, 119}, {OP_GLOBAL_ID, 3, 0},     {OP_NUM_GROUPS, 3, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(eval_work_item(cases[i].op, &launch, &item, cases[i].dimension), cases[i].expected);
    (void)state;
}

static void test_what_is_not_known_has_no_value(void **state) {
    EVALUATE(-1, "n", "copy", "ring", "1 / 0", "table[2]", "get_local_size(0)");
}

static void test_each_builtin_has_one_row(void **state) {
    size_t count;
    const Builtin *builtins = builtins_all(&count);
    for (size_t i = 0; i < count; i++)
        if (!(builtins[i].flags & BUILTIN_IS_FAMILY))
            assert_ptr_equal(builtin_find(builtins[i].name), &builtins[i]);
    assert_string_equal(builtin_find("vstorea_half4_rtz")->name, "vstorea_half");
    assert_null(builtin_find("convert_colour"));
    assert_null(builtin_find("vload5"));
    (void)state;
}

static void test_all_that_clang_declares_has_a_row(void **state) {
    g_autoptr(GRegex) declaration =
        g_regex_new("__ovld(?: +__\\w+)* +([a-z]\\w*) *\\(", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) left_out =
        g_regex_new("^(intel_sub_group_(avc|ime)_|ndrange_)|_event$|_event_|queue|reserve_id", 0, 0, NULL);
    const Source *header = source_load(*state, CLCHECK_CLANG_RESOURCE_DIR "/include/opencl-c.h", NULL);
    assert_non_null(header);
    g_autoptr(GMatchInfo) match = NULL;
    assert_true(g_regex_match_full(declaration, header->text, header->length, 0, 0, &match, NULL));
    do {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!builtin_find(name) && !g_regex_match(left_out, name, 0, NULL))
            fail_msg("'%s' has no row", name);
    } while (g_match_info_next(match, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operators_follow_opencl),
        cmocka_unit_test(test_integer_builtins),
        cmocka_unit_test(test_floating_builtins_and_conversions),
        cmocka_unit_test(test_any_and_all_test_top_bits),
        cmocka_unit_test(test_geometric_builtins),
        cmocka_unit_test(test_combining_with_the_identity_changes_nothing),
        cmocka_unit_test(test_ids_and_sizes),
        cmocka_unit_test(test_what_is_not_known_has_no_value),
        cmocka_unit_test(test_each_builtin_has_one_row),
        cmocka_unit_test(test_all_that_clang_declares_has_a_row),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
