#include "analyzer/frontend/compile.h"
#include "analyzer/frontend/parse/parse.h"
#include "analyzer/ir/dump.h"
#include "analyzer/ir/walk.h"
#include "tests/support/support.h"

#include <string.h>

static const Unit *compile_text(Arena *arena, Language language, const char *text) {
    const Source *source =
        source_from_text(arena, language == LANGUAGE_C ? "t.c" : "t.cl", text, strlen(text));
    const Unit *unit = compile_unit(arena, source, language, &(FrontendOptions){0}, NULL);
    assert_non_null(unit);
    return unit;
}

static const Function *function_named(const Unit *unit, const char *name) {
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        if (g_str_equal(function->name, name))
            return function;
    }
    return NULL;
}

static const Stmt *last_stmt(const Unit *unit) {
    const Stmt *body = function_named(unit, "f")->body;
    return body->block.items[body->block.count - 1];
}

// `declarations` are at file scope, and `params` are those of the function that holds `expr`.
static const Expr *lower_in(Arena *arena, Language language, const char *declarations, const char *params,
                            const char *expr) {
    const char *text = arena_printf(arena, "%s\nvoid f(%s) { %s; }", declarations, params, expr);
    const Stmt *stmt = last_stmt(compile_text(arena, language, text));
    assert_int_equal(stmt->kind, STMT_EXPR);
    return stmt->expr;
}

static const char *dumped(Arena *arena, const Expr *expr) {
    return arena_own(arena, dump_expr(expr), g_free);
}

static const char *text_at(Arena *arena, Loc loc) {
    return arena_strndup(arena, loc.source->text + loc.begin, loc.end - loc.begin);
}

typedef struct {
    const char *params, *expr, *dump;
} Row;

static void check_rows(Arena *arena, Language language, const char *declarations, const Row *rows,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_string_equal(
            dumped(arena, lower_in(arena, language, declarations, rows[i].params, rows[i].expr)),
            rows[i].dump);
}

static void test_conversions_are_explicit(void **state) {
    static const Row rows[] = {
        {"int i, uint n", "i < n", "(lt.u32 (cast.u32 i) n)"},
        {"char c", "c++", "(post-add.i32 c 1)"},
        {"char c", "c *= 1.5f", "(set-mul.f32 c 1.5:f32)"},
        {"char c, long n", "c <<= n", "(set-shl.i32 c n)"},
        {"float4 v", "v += 2", "(set-add.f32x4 v (cast.f32x4 2:f32))"},
        {"float x", "x * 0.5", "(mul.f64 (cast.f64 x) 0.5:f64)"},
        {"int i", "as_float(i)", "(bitcast.f32 i)"},
        {"float4 v", "as_float3(v)", "(bitcast.f32x3 v)"},
        {"bool b", "(int2)(b)", "(cast.i32x2 (sub.i32 0 (cast.i32 b)))"},
        {"int i", "i + sizeof(float3)", "(add.u64 (cast.u64 i) 16:u64)"},
    };
    check_rows(*state, LANGUAGE_OPENCL, "", rows, G_N_ELEMENTS(rows));
}

static void test_pointers_come_first_and_arrays_decay(void **state) {
    static const Row rows[] = {
        {"global int *p", "1 + p", "(add.i32*global p 1)"},
        {"global int *p", "1[p]", "(load (index p 1))"},
        {"local int a[4]", "a + 1", "(add.i32*local a 1)"},
        {"global float4 a[]", "a->y", "(load (deref a).s1)"},
        {"global int *p", "p == 0", "(eq.i32*global p 0:i32*global)"},
        {"float4 v, int i", "v[i]", "(load (index &v i))"},
        {"float3 v", "v.hi", "(load v.s23)"},
    };
    check_rows(*state, LANGUAGE_OPENCL, "", rows, G_N_ELEMENTS(rows));
}

static void test_own_function_hides_builtin(void **state) {
    assert_int_equal(lower_in(*state, LANGUAGE_OPENCL, "", "int a", "min(a, 1)")->kind, EXPR_BUILTIN);
    const char *own = "int min(int a, int b) { return a; }";
    assert_int_equal(lower_in(*state, LANGUAGE_OPENCL, own, "int a", "min(a, 1)")->kind, EXPR_CALL);
    assert_int_equal(lower_in(*state, LANGUAGE_C, "double sqrt(double);", "int a", "sqrt(a)")->kind,
                     EXPR_CALL);
}

static void test_types_keep_their_spelling_and_layout(void **state) {
    const Unit *unit =
        compile_text(*state, LANGUAGE_OPENCL,
                     "typedef float4 real4;\n"
                     "typedef struct { char tag; float3 at; } Body;\n"
                     "kernel void f(global const real4 *p, const uint n, Body a, local Body *b) {}");
    const Variable *const *params = function_named(unit, "f")->variables;
    assert_string_equal(params[0]->type->spelling, "global const real4 *");
    assert_true(params[0]->type->points_to_const);
    assert_string_equal(params[1]->type->spelling, "uint");
    assert_true(params[1]->is_const);
    const Type *body = params[2]->type;
    assert_ptr_equal(body->record, params[3]->type->element->record);
    assert_int_equal(body->size, 32);
    assert_int_equal(body->record->fields[1].offset, 16);
}

static void test_address_taken_marks_only_the_root(void **state) {
    const Unit *unit = compile_text(
        *state, LANGUAGE_OPENCL, "void f(int *p, int i, int n) { int a[2]; p = &p[i]; p = &n; a[i] = 0; }");
    const Variable *const *variables = function_named(unit, "f")->variables;
    assert_false(variables[0]->is_address_taken);
    assert_false(variables[1]->is_address_taken);
    assert_true(variables[2]->is_address_taken);
    assert_true(variables[3]->is_address_taken);
}

static void test_kernel_inherits_its_prototype(void **state) {
    const Unit *unit = compile_text(*state, LANGUAGE_OPENCL,
                                    "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void f(void);\n"
                                    "__attribute__((annotate(\"kernel \"))) void not_a_kernel(void) {}\n"
                                    "kernel void f(void) {}");
    assert_int_equal(unit->kernels->len, 1);
    assert_int_equal(function_named(unit, "f")->required_local_size[1], 2);
}

static void test_a_required_size_is_any_constant(void **state) {
    const Unit *unit = compile_text(
        *state, LANGUAGE_OPENCL,
        "enum { WIDTH = 3 };\ntypedef struct { int a, b; } Pair;\n"
        "kernel __attribute__((reqd_work_group_size((WIDTH + 1) * 2, 0x10u, sizeof(Pair)))) void f(void) {}\n"
        "kernel __attribute__((reqd_work_group_size(1, WIDTH, 1 << 2))) void g(void) {}");
    assert_memory_equal(function_named(unit, "f")->required_local_size, ((uint64_t[]){8, 16, 8}),
                        sizeof(uint64_t[3]));
    assert_memory_equal(function_named(unit, "g")->required_local_size, ((uint64_t[]){1, 3, 4}),
                        sizeof(uint64_t[3]));
}

// Only a later libclang needs this for a required size, so it is tested by itself.
static void test_constants_are_evaluated_at_the_end_of_the_file(void **state) {
    static const char text[] = "enum { WIDTH = 3 };\nvoid f(void) {} // \\";
    const Source *source = source_from_text(*state, "t.c", text, strlen(text));
    g_autoptr(Parse) parse = parse_new(*state, source, arena_ptr_array(*state), NULL, NULL, NULL);
    uint64_t values[3];
    parse_evaluate(parse, (const char *[]){"WIDTH * 2", "undeclared", "sizeof(char[5])"}, 3, values);
    assert_memory_equal(values, ((uint64_t[]){6, 0, 5}), sizeof values);
}

static void test_places_in_macros_cover_the_use(void **state) {
    const char *macros = "#define TWICE(x) 2 * x\n#define SAME(x) x";
    const Expr *product = lower_in(*state, LANGUAGE_OPENCL, macros, "int *p", "TWICE(p[1])");
    assert_string_equal(text_at(*state, product->loc), "TWICE(p[1])");
    assert_string_equal(text_at(*state, *product->macro), "2");
    assert_string_equal(text_at(*state, product->binary.rhs->loc), "p[1]");
    assert_null(product->binary.rhs->macro);

    const Expr *sum = lower_in(*state, LANGUAGE_OPENCL, macros, "int a", "SAME(a) + (a - SAME(1))");
    assert_string_equal(text_at(*state, sum->loc), "SAME(a) + (a - SAME(1))");
    assert_string_equal(text_at(*state, sum->binary.rhs->loc), "a - SAME(1)");
}

static void test_what_is_not_understood_is_opaque(void **state) {
    assert_int_equal(
        last_stmt(compile_text(*state, LANGUAGE_OPENCL, "void f(void) { __asm__(\"nop\"); }"))->kind,
        STMT_OPAQUE);
    assert_int_equal(lower_in(*state, LANGUAGE_C, "struct s { int b : 2; };", "struct s *p", "p->b")->kind,
                     EXPR_OPAQUE);

    const Unit *unit =
        compile_text(*state, LANGUAGE_OPENCL, "void g(void) {}\nvoid f(int a) { a = 1; a = missing; }");
    assert_int_equal(last_stmt(unit)->kind, STMT_OPAQUE);
    assert_true(function_named(unit, "f")->has_errors);
    assert_false(function_named(unit, "g")->has_errors);
}

static void test_broken_global_spoils_every_kernel(void **state) {
    const Unit *unit = compile_text(*state, LANGUAGE_OPENCL,
                                    "constant real one = 1;\nkernel void f(global int *p) { *p = one; }");
    assert_true(function_named(unit, "f")->has_errors);
}

static void test_unknown_types_have_no_size(void **state) {
    const char *declarations = "typedef missing_t real; struct app { other_t log; int n; };";
    assert_int_equal(lower_in(*state, LANGUAGE_C, declarations, "void", "sizeof(real)")->kind, EXPR_OPAQUE);
    assert_int_equal(lower_in(*state, LANGUAGE_C, declarations, "real x", "sizeof(x)")->kind, EXPR_OPAQUE);
    assert_int_equal(lower_in(*state, LANGUAGE_C, declarations, "void", "sizeof(struct app)")->kind,
                     EXPR_OPAQUE);
    assert_string_equal(dumped(*state, lower_in(*state, LANGUAGE_C, declarations, "struct app *a", "a->n")),
                        "(load (deref a).n)");

    const Stmt *lost = last_stmt(compile_text(*state, LANGUAGE_C, "void f(void) { int n = 1 +; }"));
    assert_int_equal(lost->variable->init->kind, EXPR_OPAQUE);
}

static void test_host_functions_and_statics(void **state) {
    static const Row rows[] = {
        {"int (*p)(int)", "(*p)(1)", "(call p 1)"},
        {"int (*p)(int)", "p = &next", "(set p &next)"},
        {"void", "static int calls; calls++", "(post-add.i32 calls 1)"},
        {"int a", "a ?: 2", "(block var temporary: i32 = a (select.i32 temporary temporary 2))"},
    };
    check_rows(*state, LANGUAGE_C, "int next(int);", rows, G_N_ELEMENTS(rows));
}

// The source text from which the byte at `offset` of a host's string runs on.
static const char *written_at(const Expr *string, size_t offset) {
    const SourcePiece *piece = string->string.pieces + string->string.piece_count - 1;
    while (piece->offset > offset)
        piece--;
    return piece->origin.source->text + piece->origin.begin + (offset - piece->offset);
}

static void test_string_pieces_lead_to_the_source(void **state) {
    static const char *const strings[] = {
        "\"one\\n\\x41\" /* gap */\n \"two \\\n three\"",
        "\"one\" NEWLINE \"two three\"",
        "TEXT(one,  /* gap */\n two(three))",
        "WHOLE",
    };
    const char *macros =
        "#define NEWLINE \"\\n\"\n#define TEXT(...) #__VA_ARGS__\n#define WHOLE \"one\" \\\n \"two three\"";
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
        const Expr *string = lower_in(*state, LANGUAGE_C, macros, "void", strings[i])->operand;
        const char *bytes = string->string.bytes;
        assert_true(g_str_has_prefix(written_at(string, 0), "one"));
        assert_true(g_str_has_prefix(written_at(string, strstr(bytes, "two") - bytes), "two"));
        assert_true(g_str_has_prefix(written_at(string, strstr(bytes, "three") - bytes), "three"));
    }
    assert_string_equal(dumped(*state, lower_in(*state, LANGUAGE_C, "", "void", "\"a\\0\\a\\\"\"")),
                        "&\"a\\000\\007\\\"\"");
}

static const Unit *compile_repeated(Arena *arena, const char *start, const char *part, unsigned count) {
    g_autoptr(GString) text = g_string_new("void f(int a) { ");
    g_string_append(text, start);
    for (unsigned i = 0; i < count; i++)
        g_string_append(text, part);
    return compile_text(arena, LANGUAGE_OPENCL, g_string_append(text, "; }")->str);
}

static bool count_opaque(const Expr *expr, void *count) {
    *(unsigned *)count += expr->kind == EXPR_OPAQUE;
    return true;
}

static void test_long_chains_are_lowered_whole(void **state) {
    enum { LINKS = 3000 };
    unsigned links = 0;
    for (const Stmt *stmt = last_stmt(compile_repeated(*state, "if (a) a++", "; else if (a) a--", LINKS));
         stmt->branch.otherwise; stmt = stmt->branch.otherwise)
        links++;
    assert_int_equal(links, LINKS);

    links = 0;
    for (const Expr *sum = last_stmt(compile_repeated(*state, "a", " + a", LINKS))->expr;
         sum->kind == EXPR_BINARY; sum = sum->binary.lhs)
        links++;
    assert_int_equal(links, LINKS);
}

static void test_endless_chain_is_cut_off(void **state) {
    unsigned opaque = 0;
    walk_stmt(last_stmt(compile_repeated(*state, "a", " + a", 20000)),
              &(Visitor){.expr = count_opaque, .data = &opaque});
    assert_in_range(opaque, 1, 3);
}

// Each NAME.cl of testdata/ir lowers to the NAME.ir beside it.
static void test_dumps_match(void **state) {
    const char *folder = CLCHECK_SOURCE_DIR "/testdata/ir";
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    unsigned compared = 0;
    for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir)) {
        if (!g_str_has_suffix(name, ".cl"))
            continue;
        const Source *source = source_load(*state, arena_printf(*state, "%s/%s", folder, name), NULL);
        const Source *expected =
            source_load(*state, arena_printf(*state, "%s/%.*sir", folder, (int)strlen(name) - 2, name), NULL);
        g_autofree char *dump =
            dump_unit(compile_unit(*state, source, LANGUAGE_OPENCL, &(FrontendOptions){0}, NULL));
        assert_string_equal(dump, expected->text);
        compared++;
    }
    assert_true(compared > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_conversions_are_explicit),
        cmocka_unit_test(test_pointers_come_first_and_arrays_decay),
        cmocka_unit_test(test_own_function_hides_builtin),
        cmocka_unit_test(test_types_keep_their_spelling_and_layout),
        cmocka_unit_test(test_address_taken_marks_only_the_root),
        cmocka_unit_test(test_kernel_inherits_its_prototype),
        cmocka_unit_test(test_a_required_size_is_any_constant),
        cmocka_unit_test(test_constants_are_evaluated_at_the_end_of_the_file),
        cmocka_unit_test(test_places_in_macros_cover_the_use),
        cmocka_unit_test(test_what_is_not_understood_is_opaque),
        cmocka_unit_test(test_broken_global_spoils_every_kernel),
        cmocka_unit_test(test_unknown_types_have_no_size),
        cmocka_unit_test(test_host_functions_and_statics),
        cmocka_unit_test(test_string_pieces_lead_to_the_source),
        cmocka_unit_test(test_long_chains_are_lowered_whole),
        cmocka_unit_test(test_endless_chain_is_cut_off),
        cmocka_unit_test(test_dumps_match),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
