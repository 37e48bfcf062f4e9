#include "analyzer/frontend/lexer.h"
#include "tests/support/support.h"

// Each token as the letter of its kind and its spelling, with `|` before one that starts a line.
static char *describe(const char *text, Language language) {
    static const char letters[] = {
        [TOKEN_IDENTIFIER] = 'i', [TOKEN_NUMBER] = 'n',     [TOKEN_STRING] = 's',
        [TOKEN_CHARACTER] = 'c',  [TOKEN_RAW_STRING] = 'r', [TOKEN_PUNCTUATOR] = 'p',
    };
    g_autoptr(GString) spelling = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    for (Token token = lex_first(text, language); token.kind != TOKEN_END; token = lex_next(token))
        g_string_append_printf(out, "%s%c:%s", token.starts_line ? "|" : " ", letters[token.kind],
                               token_spelling(token, spelling));
    return g_string_free(out, false);
}

static void expect(Language language, const char *text, const char *expected) {
    g_autofree char *actual = describe(text, language);
    assert_string_equal(actual, expected);
}

static void test_takes_the_longest_token(void **state G_GNUC_UNUSED) {
    expect(LANGUAGE_C, "a+++b<<=c->d...e..f", "|i:a p:++ p:+ i:b p:<<= i:c p:-> i:d p:... i:e p:. p:. i:f");
    expect(LANGUAGE_C, "#if A>=2&&!B||x##y", "|p:# i:if i:A p:>= n:2 p:&& p:! i:B p:|| i:x p:## i:y");
    expect(LANGUAGE_C, "1.5e-3f-.5+0x1p+2 v.s0 $a é",
           "|n:1.5e-3f p:- n:.5 p:+ n:0x1p+2 i:v p:. i:s0 i:$a i:é");
}

static void test_literals_and_comments_hide_each_other(void **state G_GNUC_UNUSED) {
    expect(LANGUAGE_C, "\"/*\" a /* \" */ '\"' b // '", "|s:\"/*\" i:a c:'\"' i:b");
    expect(LANGUAGE_C, "\"a\\\"b\\\\\" L'\\'' u8\"x\" v\"y\"",
           "|s:\"a\\\"b\\\\\" c:L'\\'' s:u8\"x\" i:v s:\"y\"");
    expect(LANGUAGE_C, "a /*/ b **/ c /* d", "|i:a i:c");
    expect(LANGUAGE_C, "#error don't\nx", "|p:# i:error i:don c:'t|i:x");
}

static void test_lines_end_in_three_ways(void **state G_GNUC_UNUSED) {
    expect(LANGUAGE_C, "a // x\r\nb // y\rc // z\nd", "|i:a|i:b|i:c|i:d");
    expect(LANGUAGE_C, "a /*\n*/ b\n/*\n*/ # c", "|i:a i:b|p:# i:c");
}

static void test_a_splice_may_fall_anywhere(void **state G_GNUC_UNUSED) {
    static const char text[] = "#define A(x) x<<=1'0e+3 /* c */ \"s\\\"\" u8\"t\" ... // d\nb";
    static const char *const splices[] = {"\\\n", "\\\r\n", "\\ \t\n", "\\\n\\\r\n"};
    g_autofree char *expected = describe(text, LANGUAGE_CXX);
    for (size_t i = 0; i < G_N_ELEMENTS(splices); i++) {
        for (size_t at = 0; at < sizeof text; at++) {
            g_autofree char *spliced = g_strdup_printf("%.*s%s%s", (int)at, text, splices[i], text + at);
            expect(LANGUAGE_CXX, spliced, expected);
        }
    }
    expect(LANGUAGE_C, "a // b \\\rc\rd", "|i:a|i:d");
}

static void test_only_hosts_have_raw_strings_and_separators(void **state G_GNUC_UNUSED) {
    expect(LANGUAGE_CXX, "u8R\"x(\")\" /*\n)x\" a", "|r:u8R\"x(\")\" /*\n)x\" i:a");
    expect(LANGUAGE_CXX, "R\"a b(\" BAR\"(\" R\"(c", "|i:R s:\"a b(\" i:BAR s:\"(\" r:R\"(c");
    expect(LANGUAGE_OPENCL, "R\"(\na\n", "|i:R s:\"(|i:a");
    expect(LANGUAGE_CXX, "1'000'000 + 'a'", "|n:1'000'000 p:+ c:'a'");
    expect(LANGUAGE_OPENCL, "1'0'", "|n:1 c:'0'");

    const char *begin = NULL, *end = NULL;
    token_raw_contents(lex_first("R\"k(a)\\\nk\")k\";", LANGUAGE_CXX), &begin, &end);
    g_autofree char *contents = g_strndup(begin, end - begin);
    assert_string_equal(contents, "a)\\\nk\"");
}

static void test_python_has_its_own_comments_and_quotes(void **state G_GNUC_UNUSED) {
    expect(LANGUAGE_PYTHON, "a // b # c \\\nd \\\n e", "|i:a p:/ p:/ i:b|i:d i:e");
    expect(LANGUAGE_PYTHON, "'''#'\n\\'''' '' x", "|c:'''#'\n\\'''' c:'' i:x");
}

static void test_finds_includes_in_code_alone(void **state G_GNUC_UNUSED) {
    Token token =
        lex_first("/*\n#include <no.h>\n*/\n  # /**/ include \"a\\b.h\"\r\n#include NAME\n#include\n"
                  "#include <it's//c.h> /*\n#include <no.h> */\nx #include <no.h>\n#include<d.h>",
                  LANGUAGE_C);
    g_autoptr(GString) names = g_string_new(NULL);
    bool is_quoted = false;
    for (char *name; (name = lex_find_include(&token, &is_quoted)); g_free(name))
        g_string_append_printf(names, "%c%s ", is_quoted ? '"' : '<', name);
    assert_string_equal(names->str, "\"a\\b.h <it's//c.h <d.h ");
}

static void test_steps_over_lines_and_groups(void **state G_GNUC_UNUSED) {
    assert_string_equal(lex_last_on_line(lex_first("#if a \\\n /*\n*/ b // c\nd", LANGUAGE_C)).begin,
                        "b // c\nd");
    assert_string_equal(lex_skip_group("(a[')'], /* ) */ {\")\"}) b"), " b");
    assert_string_equal(lex_skip_group("(a"), "");
    assert_string_equal(lex_skip_token(" a"), "a");
    assert_string_equal(lex_skip_token(""), "");
}

// Each text fills its allocation, so that a sanitizer sees any read past it.
static void test_any_text_is_cut_into_tokens_that_advance(void **state G_GNUC_UNUSED) {
    static const char alphabet[] = "\\\\\n\r \"\"'/*R()1e+.#<u";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        const int length = g_rand_int_range(random, 0, 16);
        g_autofree char *text = g_malloc0(length + 1);
        for (int i = 0; i < length; i++)
            text[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        const char *end = text;
        Token token = lex_first_with_comments(text, (Language)(round % (LANGUAGE_PYTHON + 1)));
        for (; token.kind != TOKEN_END; token = lex_next_with_comments(token)) {
            assert_true(end <= token.begin && token.begin < token.end && token.end <= text + length);
            end = token.end;
        }
        assert_ptr_equal(token.begin, text + length);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_takes_the_longest_token),
        cmocka_unit_test(test_literals_and_comments_hide_each_other),
        cmocka_unit_test(test_lines_end_in_three_ways),
        cmocka_unit_test(test_a_splice_may_fall_anywhere),
        cmocka_unit_test(test_only_hosts_have_raw_strings_and_separators),
        cmocka_unit_test(test_python_has_its_own_comments_and_quotes),
        cmocka_unit_test(test_finds_includes_in_code_alone),
        cmocka_unit_test(test_steps_over_lines_and_groups),
        cmocka_unit_test(test_any_text_is_cut_into_tokens_that_advance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
