#include "tests/support/support.h"

#include "analyzer/core/pool.h"
#include "analyzer/core/transfer.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { JOB_COUNT = 9 };

typedef struct {
    Arena *arena;
    GVariant *results[JOB_COUNT];
    const char *losses[JOB_COUNT];
} Record;

static void keep_result(size_t job, GVariant *result, void *data) {
    Record *record = data;
    record->results[job] = arena_own(record->arena, g_variant_ref(result), (GDestroyNotify)g_variant_unref);
}

static void keep_loss(size_t job, const char *cause, void *data) {
    Record *record = data;
    record->losses[job] = arena_strdup(record->arena, cause);
}

static Record run(Arena *arena, GVariant *(*work)(size_t, void *), size_t job_count, unsigned workers) {
    Record record = {.arena = arena};
    pool_run(&(PoolTask){work, keep_result, keep_loss, &record}, job_count, workers);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1); // No worker is left.
    return record;
}

static GVariant *give_pid(size_t job G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    return g_variant_new_int32(getpid());
}

static void test_one_worker_does_many_jobs(void **state) {
    const Record record = run(*state, give_pid, JOB_COUNT, 1);
    assert_int_not_equal(g_variant_get_int32(record.results[0]), getpid());
    for (size_t job = 1; job < JOB_COUNT; job++)
        assert_true(g_variant_equal(record.results[job], record.results[0]));
}

static GVariant *die_in_some_jobs(size_t job, void *data G_GNUC_UNUSED) {
    if (job % 4 == 0)
        (void)raise(SIGKILL);
    if (job == 1)
        _exit(3);
    return g_variant_new_uint64(job);
}

static void test_a_death_costs_one_job(void **state) {
    for (unsigned workers = 1; workers <= 3; workers++) {
        const Record record = run(*state, die_in_some_jobs, JOB_COUNT, workers);
        for (size_t job = 0; job < JOB_COUNT; job++) {
            if (job % 4 == 0)
                assert_non_null(strstr(record.losses[job], "killed"));
            else if (job == 1)
                assert_non_null(strstr(record.losses[job], "status 3"));
            else
                assert_int_equal(g_variant_get_uint64(record.results[job]), job);
        }
    }
}

enum { LARGE_SIZE = 20 << 20 };

static GVariant *use_much_stack(size_t job G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    char text[LARGE_SIZE];
    memset(text, 'x', LARGE_SIZE - 1);
    text[LARGE_SIZE - 1] = '\0';
    return g_variant_new_bytestring(text);
}

static void test_the_stack_and_a_result_may_be_large(void **state) {
    const Record record = run(*state, use_much_stack, 1, 1);
    assert_null(record.losses[0]);
    assert_int_equal(strlen(g_variant_get_bytestring(record.results[0])), LARGE_SIZE - 1);
}

static GVariant *pack_a_report(size_t job G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    g_autoptr(Report) report = report_new();
    const Source *source = source_from_text(report->arena, "caf\xE9.cl", "a\nb c\n", 6);
    Finding *finding = report_add_finding(report, "data-race", SEVERITY_ERROR, (Loc){source, 4, 5}, "a race");
    finding_relate(report, finding, (Loc){source, 0, 1}, "the write")->is_access = true;
    finding->command = "clcheck run";
    finding->confirmation = CONFIRMATION_CONFIRMED;
    report_kernel(report, "sum", (Loc){source, 2, 3})->launches = 7;
    report_add_failure(report, "b.cl", "failed");
    report_add_notice(report, "c.cl", "noticed");
    return report_pack(report);
}

static void test_a_report_crosses_whole(void **state) {
    const Record record = run(*state, pack_a_report, 1, 1);
    g_autoptr(Report) report = report_new();
    report_unpack(report, record.results[0]);
    g_autoptr(GVariant) again = g_variant_ref_sink(report_pack(report));
    assert_true(g_variant_equal(again, record.results[0]));

    const Finding *finding = report->findings->pdata[0];
    assert_string_equal(finding->position.file, "caf\xE9.cl");
    assert_string_equal(finding->position.line_text, "b c");
    assert_int_equal(finding->position.column, 3);
    assert_int_equal(finding->confirmation, CONFIRMATION_CONFIRMED);
    assert_null(finding->help);
    assert_string_equal(finding->command, "clcheck run");
    assert_true(g_array_index(finding->related, Related, 0).is_access);
    assert_int_equal(((const KernelResult *)report->kernels->pdata[0])->launches, 7);
    assert_string_equal(((const Remark *)report->failures->pdata[0])->message, "failed");
    assert_string_equal(((const Remark *)report->notices->pdata[0])->message, "noticed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_worker_does_many_jobs),
        cmocka_unit_test(test_a_death_costs_one_job),
        cmocka_unit_test(test_the_stack_and_a_result_may_be_large),
        cmocka_unit_test(test_a_report_crosses_whole),
    };
    return cmocka_run_group_tests(tests, arena_setup, arena_teardown);
}
