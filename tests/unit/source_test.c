#include "tests/support/support.h"

#include "analyzer/core/error.h"
#include "analyzer/core/report.h"

#include <string.h>

#define DECODE(state, bytes, error) source_decode(*(state), "a.cl", bytes, sizeof(bytes) - 1, error)

static void assert_decoded(const Source *source, const char *encoding, bool has_bom) {
    assert_non_null(source);
    assert_string_equal(source->text, "é€\n");
    assert_int_equal(source->length, strlen("é€\n"));
    assert_string_equal(source->encoding, encoding);
    assert_int_equal(source->has_bom, has_bom);
}

static void test_every_encoding_gives_the_same_text(void **state) {
    assert_decoded(DECODE(state, "é€\n", NULL), "UTF-8", false);
    assert_decoded(DECODE(state, "é€\n\0", NULL), "UTF-8", false);
    assert_decoded(DECODE(state, "\xEF\xBB\xBFé€\n", NULL), "UTF-8", true);
    assert_decoded(DECODE(state, "\xE9\x80\n", NULL), "WINDOWS-1252", false);
    assert_decoded(DECODE(state, "\xFF\xFE\xE9\0\xAC\x20\n\0", NULL), "UTF-16LE", true);
    assert_decoded(DECODE(state, "\xFE\xFF\0\xE9\x20\xAC\0\n", NULL), "UTF-16BE", true);
    assert_decoded(DECODE(state, "\xFF\xFE\0\0\xE9\0\0\0\xAC\x20\0\0\n\0\0\0", NULL), "UTF-32LE", true);
}

static void test_bytes_that_windows_leaves_undefined_are_still_read(void **state) {
    assert_string_equal(DECODE(state, "// \x81\n", NULL)->encoding, "ISO-8859-1");
}

static void test_binary_data_is_refused(void **state) {
    g_autoptr(GError) error = NULL;
    assert_null(DECODE(state, "\177ELF\2\1\0\0", &error));
    assert_true(g_error_matches(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT));
    assert_true(g_str_has_prefix(error->message, "a.cl: not a text file"));
}

static void test_lines_end_as_they_do_for_clang(void **state) {
    const Source *source = DECODE(state, "a\r\nbb\rc\n\nd", NULL);
    const uint32_t lines[] = {1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 5};
    for (uint32_t offset = 0; offset <= source->length; offset++)
        assert_int_equal(source_line_at(source, offset), lines[offset]);
    size_t length = 0;
    assert_memory_equal(source_line_text(source, 2, &length), "bb", 2);
    assert_int_equal(length, 2);
}

static void test_columns_count_characters_and_utf16_units(void **state) {
    const Source *source = DECODE(state, "\né😀x", NULL);
    g_autoptr(Report) report = report_new();
    const Position position = report_position(report, (Loc){source, source->length - 1, source->length});
    assert_int_equal(position.line, 2);
    assert_int_equal(position.column, 3);
    assert_int_equal(position.utf16_column, 4);
    assert_int_equal(position.utf16_end_column, 5);
}

static void test_a_place_in_joined_strings_leads_back_to_the_host(void **state) {
    const Source *host = DECODE(state, "\"int \"\n\"x;\"", NULL);
    Source *kernel = DECODE(state, "int x;", NULL);
    const SourcePiece pieces[] = {{0, {host, 1, 5}}, {4, {host, 8, 10}}};
    kernel->pieces = pieces;
    kernel->piece_count = 2;

    assert_true(loc_equal(loc_origin((Loc){kernel, 0, 4}), (Loc){host, 1, 5}));
    assert_true(loc_equal(loc_origin((Loc){kernel, 1, 5}), (Loc){host, 2, 9}));
    assert_int_equal(loc_line((Loc){kernel, 4, 5}), 2);
}

static void test_relative_paths(void **state) {
    const char *const cases[][3] = {
        {"/a/b/c.cl", "/a", "b/c.cl"},    {"/a/c.cl", "/a/b/d", "../../c.cl"},
        {"/ab/c.cl", "/a", "../ab/c.cl"}, {"/a", "/a", "."},
        {"/c.cl", "/", "c.cl"},           {"/", "/a", ".."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(arena_own(*state, source_relative_path(cases[i][0], cases[i][1]), g_free),
                            cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_encoding_gives_the_same_text),
        cmocka_unit_test(test_bytes_that_windows_leaves_undefined_are_still_read),
        cmocka_unit_test(test_binary_data_is_refused),
        cmocka_unit_test(test_lines_end_as_they_do_for_clang),
        cmocka_unit_test(test_columns_count_characters_and_utf16_units),
        cmocka_unit_test(test_a_place_in_joined_strings_leads_back_to_the_host),
        cmocka_unit_test(test_relative_paths),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
