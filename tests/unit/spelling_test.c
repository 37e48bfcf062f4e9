#include "analyzer/core/spelling.h"
#include "tests/support/support.h"

static const char *const words[] = {"get_global_id", "get_global_size", "barrier", "sin", NULL};

static void test_finds_the_closest_word(void **state G_GNUC_UNUSED) {
    assert_string_equal(spelling_nearest("get_global_siz", words), "get_global_size");
    assert_string_equal(spelling_nearest("getGlobalID", words), "get_global_id");
    assert_string_equal(spelling_nearest("sni", words), "sin");
}

static void test_finds_nothing_for_a_distant_word(void **state G_GNUC_UNUSED) {
    g_autofree char *long_word = g_strnfill(1000, 'x');
    assert_null(spelling_nearest("bar", words));
    assert_null(spelling_nearest("", words));
    assert_null(spelling_nearest(long_word, words));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_the_closest_word),
        cmocka_unit_test(test_finds_nothing_for_a_distant_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
