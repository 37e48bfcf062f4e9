#include "cli/index/file_summary.h"
#include "cli/index/linkage.h"
#include "tests/support/support.h"

static const FileSummary *summary_of(Arena *arena, const char *text) {
    GVariant *packed = g_variant_ref_sink(file_summary_make(text, FILE_HEADER));
    return file_summary_view(arena, arena_own(arena, packed, (GDestroyNotify)g_variant_unref));
}

typedef struct {
    const char *text, *name;
    bool is_so;
} UseExample;

static void expect_uses(Arena *arena, UseFlags use, const UseExample *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const LinkName name = link_name(examples[i].name);
        const NameHash hash = name.scope ? name_hash_in(name.scope, name.word) : name.word;
        if (((file_summary_uses(summary_of(arena, examples[i].text), hash) & use) != 0) != examples[i].is_so)
            fail_msg("%s in: %s", examples[i].name, examples[i].text);
    }
}

static void test_finds_definitions(void **state) {
    static const UseExample examples[] = {
        {"int f(void) { return 0; }", "f", true},
        {"int f(void);", "f", false},
        {"static int f(void) { return 0; }", "f", false},
        {"void g(void) { if (f(1)) {} }", "f", false},
        {"DECLARE(x)\nAPI(int) f(int a) noexcept(true) {}", "f", true},
        {"extern \"C\" { void f() {} }", "f", true},
        {"int f(a, b) int a; char *b; { return a; } void g() {}", "g", true},
        {"#if A\nvoid g(int a) {\n#else\nvoid g() {\n#endif\n}\nvoid f() {}", "f", true},
        {"namespace n { void f() {} }", "n::f", true},
        {"void A::f() const {}", "A::f", true},
        {"void A::f() const {}", "f", false},
        {"template <class T> void A<T>::f() {}", "A<int>::f", true},
        {"A::A(int x) : a(x), b{x} {} void f() {}", "A::A", true},
        {"A::A(int x) : a(x), b{x} {} void f() {}", "f", true},
        {"A::~A() {}", "A::~A", true},
        {"bool A::operator==(const A &) const {} void f() {}", "f", true},
        {"void A::operator()(int) {}", "A::operator()", true},
        {"struct A : B { public: void f() {} };", "A::f", true},
        {"struct s *f(void) {}", "f", true},
        {"const char *text[SIZE] = {\"a\"};", "text", true},
        {"const std::string n::text{\"a\"};", "n::text", true},
        {"const std::string text(\"a\");", "text", true},
        {"extern const char *text;", "text", false},
        {"void f() { const char *text = \"a\"; }", "text", false},
    };
    expect_uses(*state, USE_EXPORTED, examples, G_N_ELEMENTS(examples));
}

static void test_finds_what_may_change(void **state) {
    static const UseExample examples[] = {
        {"void f() { s->k = g(); }", "k", true},
        {"void f() { s->k[i + a[j]].x = 0; }", "k", true},
        {"void f() { a[k] = 0; }", "k", false},
        {"void f() { g(&s->k, 1); }", "k", true},
        {"void f() { g(1, s->k); }", "k", true},
        {"void f() { g(::a, &::k); ::k = 1; }", "k", true},
        {"void f() { T *p = &s->k; }", "k", true},
        {"void f() { k.push_back(x); }", "k", true},
        {"void f() { S s = {.k = x}; }", "k", true},
        {"A::A() : k(g()) {}", "k", true},
        {"#define SET(s) s->k = g()", "k", true},
        {"void f() { clSetKernelArg(s->k, 0, 0, 0); k.setArg(0, 1); }", "k", false},
        {"void f() { if (k == 0) x = k; }", "k", false},
        {"void f() { cl_kernel k = g(); }", "k", false},
        {"void f() { /* k = 1; */ g(\"k = 1\"); }", "k", false},
    };
    expect_uses(*state, USE_MAY_CHANGE, examples, G_N_ELEMENTS(examples));
}

static void test_finds_holders_of_kernels(void **state) {
    static const UseExample examples[] = {
        {"struct s { int n; cl_kernel j, k[4]; };", "k", true},
        {"struct s { cl_kernel k; int n; };", "n", false},
        {"class C { std::map<std::string, cl::Kernel> k; };", "k", true},
        {"int kernel_size, k;", "k", false},
        {"void f(cl_kernel k);", "k", false},
    };
    expect_uses(*state, USE_HOLDS_KERNEL, examples, G_N_ELEMENTS(examples));
}

// Seeded, so that a failure repeats.
static void test_takes_any_run_of_tokens(void **state) {
    static const char *const tokens[] = {"{",
                                         "}",
                                         "(",
                                         ")",
                                         "[",
                                         "]",
                                         ";",
                                         ":",
                                         "::",
                                         "=",
                                         "&",
                                         ".",
                                         "a ",
                                         "class ",
                                         "\"",
                                         "\\",
                                         "R\"(",
                                         "\n#if ",
                                         "\n#else\n",
                                         "\n#endif\n",
                                         "\n#define ",
                                         "\n#include <",
                                         "kernel void ",
                                         "/"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new("int first;");
        for (unsigned i = 0; i < round; i++)
            g_string_append(text, tokens[g_rand_int_range(random, 0, G_N_ELEMENTS(tokens))]);
        assert_true(file_summary_uses(summary_of(*state, text->str), name_hash_of("first")) & USE_DECLARED);
    }
}

static void test_a_word_set_loses_no_word(void **state) {
    enum { COUNT = 20000 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < COUNT; i++)
        g_string_append_printf(text, "w%u ", i);
    const WordSet set = word_set_of(*state, text->str, FILE_C, WORDS_ALL);
    unsigned strangers = 0;
    for (unsigned i = 0; i < COUNT; i++) {
        assert_true(word_set_has(set, name_hash_of(arena_printf(*state, "w%u", i))));
        strangers += word_set_has(set, name_hash_of(arena_printf(*state, "x%u", i)));
    }
    assert_in_range(strangers, 0, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_definitions),        cmocka_unit_test(test_finds_what_may_change),
        cmocka_unit_test(test_finds_holders_of_kernels), cmocka_unit_test(test_takes_any_run_of_tokens),
        cmocka_unit_test(test_a_word_set_loses_no_word),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
