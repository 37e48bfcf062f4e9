#include "tests/support/support.h"

#include "cli/findings/collate.h"
#include "cli/output/format.h"

#include <jansson.h>
#include <string.h>

static Report *new_report(Arena *arena) {
    return arena_own(arena, report_new(), (GDestroyNotify)report_free);
}

// The first `part` in a file that holds `text`.
static Loc place(Arena *arena, const char *path, const char *text, const char *part) {
    const uint32_t begin = (uint32_t)(strstr(text, part) - text);
    return (Loc){source_from_text(arena, path, text, strlen(text)), begin, begin + (uint32_t)strlen(part)};
}

static Finding *add_race(Report *report, const char *path, const char *text, const char *part) {
    return report_add_finding(report, "data-race", SEVERITY_ERROR, place(report->arena, path, text, part),
                              "a race");
}

static const char *as_text(Report *report) {
    const Printer printer = {.out = g_string_new(NULL)};
    format_text(&printer, &(Options){0}, &(Results){.report = report});
    return arena_own(report->arena, g_string_free(printer.out, FALSE), g_free);
}

static const char *as_concise(Report *report) {
    const Printer printer = {.out = g_string_new(NULL)};
    format_concise(&printer, &(Options){.shows_verdicts = true}, report);
    return arena_own(report->arena, g_string_free(printer.out, FALSE), g_free);
}

static void test_text_shows_related_lines_in_their_order(void **state) {
    const char *text = "t[i] = 1;\n\n\n\n\n\n\n\n\nx = t[0];\n";
    Report *report = new_report(*state);
    Finding *finding = add_race(report, "a.cl", text, "t[0]");
    finding_relate(report, finding, place(*state, "b.h", "int t[8];", "t["), "the array");
    finding_relate(report, finding, place(*state, "a.cl", text, "t[i]"), "the write");
    finding_relate(report, finding, place(*state, "a.cl", text, "t[0]"), "the read");
    finding_set_help(report, finding, "add a barrier\nhere");
    assert_string_equal(as_text(report), "error[data-race]: a race\n"
                                         "  --> a.cl:10:5\n"
                                         "   |\n"
                                         " 1 | t[i] = 1;\n"
                                         "   | ---- the write\n"
                                         "...\n"
                                         "10 | x = t[0];\n"
                                         "   |     ^^^^ the read\n"
                                         "  --> b.h:1:5\n"
                                         "   |\n"
                                         " 1 | int t[8];\n"
                                         "   |     -- the array\n"
                                         "   = help: add a barrier\n"
                                         "           here\n\n");
}

static void test_marks_allow_for_tabs_wide_characters_and_escapes(void **state) {
    Report *report = new_report(*state);
    add_race(report, "a.cl", "\t/*日本e\u0301\033*/\tt[数];", "t[数]");
    assert_non_null(strstr(as_text(report), "1 |     /*日本e\u0301\\x1b*/   t[数];\n"
                                            "  |                     ^^^^^\n"));
}

static void test_a_range_of_several_lines_is_marked_to_the_end_of_the_first(void **state) {
    Report *report = new_report(*state);
    add_race(report, "a.cl", "x = f(a,  \n b);", "f(a,  \n b)");
    assert_non_null(strstr(as_text(report), "1 | x = f(a,\n  |     ^^^^\n"));
}

static void test_a_long_line_is_cut_around_its_mark(void **state) {
    Report *report = new_report(*state);
    add_race(report, "a.cl", arena_printf(*state, "%05000d t[0] %05000d", 0, 0), "t[0]");
    g_auto(GStrv) lines = g_strsplit(as_text(report), "\n", -1);
    assert_in_range(strlen(lines[3]), 100, 200);
    assert_int_equal(strstr(lines[3], "t[0]") - lines[3], strstr(lines[4], "^^^^") - lines[4]);
}

static void test_control_characters_are_shown_not_sent(void **state) {
    Report *report = new_report(*state);
    add_race(report, "a\n\033[2J\xFF.cl", "x", "x")->message = "one\ntwo\r\xC2\x9B";
    assert_string_equal(as_concise(report),
                        "a\\x0a\\x1b[2J\\xff.cl:1:1: error: one two\\x0d\\u{9b} [data-race]\n");
}

static json_t *sarif_results(Report *report) {
    g_autoptr(GString) out = g_string_new(NULL);
    format_sarif(out, report);
    json_t *log = arena_own(report->arena, json_loads(out->str, 0, NULL), (GDestroyNotify)json_delete);
    return json_object_get(json_array_get(json_object_get(log, "runs"), 0), "results");
}

static const char *sarif_text(Report *report, size_t result, const char *object, const char *key) {
    const json_t *found = json_object_get(json_array_get(sarif_results(report), result), object);
    return json_string_value(json_object_get(found, key));
}

static void test_sarif_links_only_its_own_related_locations(void **state) {
    Report *report = new_report(*state);
    Finding *finding = add_race(report, "a.cl", "x y", "x");
    finding->message = "t[0] {0} [click](1)";
    finding_relate(report, finding, place(*state, "a.cl", "x y", "y"), "writes t[1]");
    assert_string_equal(sarif_text(report, 0, "message", "text"),
                        "t[0] {{0}} [click] (1). See: [writes t\\[1\\]](1)");
}

static void test_fingerprints_survive_moves_and_tell_twins_apart(void **state) {
    Report *before = new_report(*state);
    add_race(before, "a.cl", "t[0] = 1;", "t[0]");
    Report *after = new_report(*state);
    add_race(after, "a.cl", "\n\n\tt[0] = 1;", "t[0]");
    add_race(after, "a.cl", "\n\n\nt[0] = 1;", "t[0]");
    add_race(after, "a.cl", "\n\n\n\nt[0] = 2;", "t[0]");

    const char *key = "clcheckFinding/v1";
    const char *original = sarif_text(before, 0, "partialFingerprints", key);
    assert_string_equal(sarif_text(after, 0, "partialFingerprints", key), original);
    assert_string_not_equal(sarif_text(after, 1, "partialFingerprints", key), original);
    assert_string_not_equal(sarif_text(after, 2, "partialFingerprints", key), original);
}

static Report *collated(Arena *arena, Report *first, Report *second) {
    GPtrArray *parts = arena_ptr_array(arena);
    g_ptr_array_add(parts, first);
    g_ptr_array_add(parts, second);
    Report *report = new_report(arena);
    collate(report, parts);
    return report;
}

static void test_a_header_is_reported_once_with_its_worst_verdict(void **state) {
    Report *first = report_new();
    Report *second = report_new();
    add_race(first, "z.cl", "x", "x");
    add_race(first, "k.h", "x", "x");
    add_race(second, "k.h", "x", "x")->message = "in other words";
    report_kernel(first, "k", place(*state, "k.h", "x", "x"))->verdict = VERDICT_SAFE;
    report_kernel(second, "k", place(*state, "k.h", "x", "x"))->reason = "a goto";
    assert_string_equal(as_concise(collated(*state, first, second)), "k.h:1:1: error: a race [data-race]\n"
                                                                     "z.cl:1:1: error: a race [data-race]\n"
                                                                     "k.h:1: kernel k is unknown: a goto\n");
}

static void test_any_rule_wins_over_the_compiler_at_one_place(void **state) {
    const char *text = "a = (1, 2); b;";
    Report *part = report_new();
    report_add_finding(part, "compiler-warning", SEVERITY_WARNING, place(*state, "a.cl", text, "b"),
                       "elsewhere");
    report_add_finding(part, "compile-error", SEVERITY_ERROR, place(*state, "a.cl", text, "1"), "within");
    add_race(part, "a.cl", text, "(1, 2)");
    assert_string_equal(as_concise(collated(*state, part, report_new())),
                        "a.cl:1:5: error: a race [data-race]\n"
                        "a.cl:1:13: warning: elsewhere [compiler-warning]\n");
}

static void test_the_narrower_choice_of_rules_wins(void **state) {
    const Rule usual = {.id = "usual"};
    const Rule extra = {.id = "extra", .is_opt_in = true};
    const struct {
        const char *selected, *ignored;
        bool wants_usual, wants_extra;
    } cases[] = {
        {NULL, NULL, true, false},       {NULL, "group", false, false},    {"all", NULL, true, true},
        {"default", NULL, true, false},  {"extra", NULL, false, true},     {"group", "usual", false, true},
        {"usual", "group", true, false}, {"usual", "usual", false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Selection selection = {.selected = arena_ptr_array(*state), .ignored = arena_ptr_array(*state)};
        if (cases[i].selected)
            g_ptr_array_add(selection.selected, (void *)cases[i].selected);
        if (cases[i].ignored)
            g_ptr_array_add(selection.ignored, (void *)cases[i].ignored);
        assert_int_equal(selection_wants(&selection, &(RuleEntry){&usual, "group"}), cases[i].wants_usual);
        assert_int_equal(selection_wants(&selection, &(RuleEntry){&extra, "group"}), cases[i].wants_extra);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_shows_related_lines_in_their_order),
        cmocka_unit_test(test_marks_allow_for_tabs_wide_characters_and_escapes),
        cmocka_unit_test(test_a_range_of_several_lines_is_marked_to_the_end_of_the_first),
        cmocka_unit_test(test_a_long_line_is_cut_around_its_mark),
        cmocka_unit_test(test_control_characters_are_shown_not_sent),
        cmocka_unit_test(test_sarif_links_only_its_own_related_locations),
        cmocka_unit_test(test_fingerprints_survive_moves_and_tell_twins_apart),
        cmocka_unit_test(test_a_header_is_reported_once_with_its_worst_verdict),
        cmocka_unit_test(test_any_rule_wins_over_the_compiler_at_one_place),
        cmocka_unit_test(test_the_narrower_choice_of_rules_wins),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
