#include "analyzer/core/error.h"
#include "analyzer/frontend/compile.h"
#include "analyzer/ir/dump.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <string.h>

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void remove_path(void *path) {
    g_remove(path);
    g_free(path);
}

// It is removed with the arena, after the files in it.
static const char *new_folder(Arena *arena) {
    return arena_own(arena, g_dir_make_tmp("clcheck-XXXXXX", NULL), remove_path);
}

static const char *write_file(Arena *arena, const char *folder, const char *name, const char *text,
                              const char *encoding) {
    gsize length = 0;
    g_autofree char *bytes = g_convert(text, -1, encoding, "UTF-8", NULL, &length, NULL);
    const char *path = arena_own(arena, g_build_filename(folder, name, NULL), remove_path);
    assert_true(g_file_set_contents(path, bytes, (gssize)length, NULL));
    return path;
}

static const Unit *try_compile(Arena *arena, const char *path, const char *text, const char *const *flags,
                               GError **error) {
    const Language language = g_str_has_suffix(path, ".c") ? LANGUAGE_C : LANGUAGE_OPENCL;
    return compile_unit(arena, source_from_text(arena, path, text, strlen(text)), language,
                        &(FrontendOptions){.flags = flags}, error);
}

static const Unit *compile(Arena *arena, const char *path, const char *text, const char *const *flags) {
    const Unit *unit = try_compile(arena, path, text, flags, NULL);
    assert_non_null(unit);
    return unit;
}

static void assert_refused(Arena *arena, const char *path, const char *text, const char *const *flags,
                           ClcheckError code, const char *cause) {
    g_autoptr(GError) error = NULL;
    assert_null(try_compile(arena, path, text, flags, &error));
    assert_true(g_error_matches(error, CLCHECK_ERROR, code));
    assert_non_null(strstr(error->message, cause));
}

static bool dump_has(const Unit *unit, const char *text) {
    g_autofree char *dump = dump_unit(unit);
    return strstr(dump, text) != NULL;
}

static void test_build_options_reach_clang(void **state) {
    const char *folder = new_folder(*state);
    const char *forced = write_file(*state, folder, "forced.h", "#define A 1\n", "UTF-8");
    write_file(*state, folder, "found.h", "#define B 2\n", "UTF-8");
    const Unit *unit = compile(*state, "t.cl", "#include <found.h>\nint f(int D) { return A + B + C + D; }",
                               FLAGS("-include", forced, arena_printf(*state, "-I%s", folder), "-DC=3",
                                     "-DD=4", "-UD", "-cl-nv-verbose"));
    assert_true(dump_has(unit, "(add.i32 (add.i32 (add.i32 1 2) 3) D)"));
    assert_int_equal(unit->headers->len, 2);
}

static void test_other_options_are_refused(void **state) {
    static const char *const refused[] = {"-Wall", "-O2", "other.cl", "-D", "-include", "-cl-std=CL9"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_refused(*state, "t.cl", "", FLAGS(refused[i]), CLCHECK_ERROR_USAGE, refused[i]);
}

static void test_version_falls_back_only_when_open(void **state) {
    const char *modern = "kernel void k(global atomic_int *p) { atomic_store(p, __OPENCL_VERSION__); }";
    assert_int_equal(compile(*state, "t.cl", "kernel void k(void) {}", NULL)->opencl_version, 120);
    assert_int_equal(compile(*state, "t.cl", "kernel void k(void) { nope; }", NULL)->opencl_version, 120);
    assert_int_equal(compile(*state, "t.cl", modern, NULL)->opencl_version, 200);
    assert_true(dump_has(compile(*state, "t.cl", modern, FLAGS("-cl-std=CL3.0")), " 300)"));
    assert_true(compile(*state, "t.cl", modern, FLAGS("-cl-std=CL1.2"))->has_errors);
}

static const char *nested(Arena *arena, size_t depth) {
    g_autofree char *open = g_strnfill(depth, '(');
    g_autofree char *close = g_strnfill(depth, ')');
    return arena_printf(arena, "constant int x = %s1%s;", open, close);
}

static void test_limits_are_errors(void **state) {
    assert_false(compile(*state, "t.cl", nested(*state, 256), NULL)->has_errors);
    assert_refused(*state, "t.cl", nested(*state, 257), NULL, CLCHECK_ERROR_LIMIT, "256");

    const char *cycle = "#include \"self.h\"\n";
    const char *folder = new_folder(*state);
    write_file(*state, folder, "self.h", cycle, "UTF-8");
    assert_refused(*state, arena_printf(*state, "%s/t.cl", folder), cycle, NULL, CLCHECK_ERROR_LIMIT, "200");
}

static void test_headers_are_decoded(void **state) {
    static const struct {
        const char *encoding, *mark;
    } forms[] = {{"UTF-8", "\uFEFF"}, {"UTF-16LE", "\uFEFF"}, {"ISO-8859-1", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *folder = new_folder(*state);
        const char *mark = forms[i].mark;
        write_file(*state, folder, "outer.h",
                   arena_printf(*state, "%s// é\r\n#include \"inner.h\"\r\n", mark), forms[i].encoding);
        write_file(*state, folder, "inner.h",
                   arena_printf(*state, "%s/* éé */ kernel void inner(void) {}", mark), forms[i].encoding);
        const Unit *unit =
            compile(*state, arena_printf(*state, "%s/t.cl", folder), "#include \"outer.h\"", NULL);
        assert_false(unit->has_errors);
        const Loc name = ((const Function *)unit->kernels->pdata[0])->loc;
        assert_true(g_str_has_prefix(name.source->text + name.begin, "inner("));
    }
}

static void test_header_functions_are_lowered_when_reached(void **state) {
    const char *folder = new_folder(*state);
    write_file(*state, folder, "util.h",
               "static inline int deep(void) { return 1; }\n"
               "static inline int unused(void) { return 2; }\n"
               "static inline int used(void) { return deep(); }\n",
               "UTF-8");
    const Unit *unit = compile(*state, arena_printf(*state, "%s/t.c", folder),
                               "#include \"util.h\"\nint main(void) { return used(); }", NULL);
    static const char *const names[] = {"deep", "used", "main"};
    assert_int_equal(unit->functions->len, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Function *function = unit->functions->pdata[i];
        assert_string_equal(function->name, names[i]);
        assert_non_null(function->body);
    }
}

static void test_host_gets_opencl_past_missing_headers(void **state) {
    static const char *const includes[] = {"\"stdafx.h\"", "<OpenCL/opencl.h>",
                                           "\"config.h\"\n#include <CL/cl.h>"};
    for (size_t i = 0; i < G_N_ELEMENTS(includes); i++) {
        const char *text = arena_printf(
            *state, "#include %s\nvoid f(cl_kernel k) { clSetKernelArg(k, 0, sizeof(cl_float4), 0); }",
            includes[i]);
        assert_true(
            dump_has(compile(*state, "t.c", text, NULL), "(call clSetKernelArg k 0:u32 16:u64 0:void*)"));
    }
}

static void test_skipped_regions_are_known_beside_directives(void **state) {
    const char *text = "#if 0\n// clcheck: local-size=2\n#endif\nkernel void k(void) {}";
    const Unit *unit = compile(*state, "t.cl", text, NULL);
    assert_int_equal(unit->skipped->len, 1);
    const Loc skipped = g_array_index(unit->skipped, Loc, 0);
    assert_in_range(strstr(text, "clcheck") - text, skipped.begin, skipped.end);
    assert_true(skipped.end <= strstr(text, "kernel") - text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_build_options_reach_clang),
        cmocka_unit_test(test_other_options_are_refused),
        cmocka_unit_test(test_version_falls_back_only_when_open),
        cmocka_unit_test(test_limits_are_errors),
        cmocka_unit_test(test_headers_are_decoded),
        cmocka_unit_test(test_header_functions_are_lowered_when_reached),
        cmocka_unit_test(test_host_gets_opencl_past_missing_headers),
        cmocka_unit_test(test_skipped_regions_are_known_beside_directives),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
