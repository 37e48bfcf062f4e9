// The steps of the worker's plan, on a real device, and the same plan as a file.
#include "tests/support/support.h"

#include "runner/device/device.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

#define WORKER CLCHECK_BINARY_DIR "/clcheck-worker"

enum { COUNT = 4 };
static const BufferSpan whole = {0, COUNT * sizeof(int32_t)};
static const char add_source[] = "kernel void add(global int *p, int k) { p[get_global_id(0)] += k; }";

// A plan is written to a file, and its records are read back from another.
typedef struct {
    Arena *arena;
    char *plan_path, *records_path;
    int plan, records;
    uint64_t step_count, record_count;
} Files;

static int files_setup(void **state) {
    Arena *arena = arena_new();
    Files *files = *state = ARENA_NEW(arena, Files);
    files->arena = arena;
    files->plan = g_file_open_tmp("plan-XXXXXX", &files->plan_path, NULL);
    files->records = g_file_open_tmp("records-XXXXXX", &files->records_path, NULL);
    return files->plan < 0 || files->records < 0;
}

static int files_teardown(void **state) {
    Files *files = *state;
    close(files->plan);
    close(files->records);
    g_unlink(arena_own(files->arena, files->plan_path, g_free));
    g_unlink(arena_own(files->arena, files->records_path, g_free));
    arena_free(files->arena);
    return 0;
}

// Gives its tag.
static uint64_t add_step(Files *files, Message step) {
    step.header.tag = ++files->step_count;
    assert_true(message_write(files->plan, &step));
    return step.header.tag;
}

static uint64_t add_text_step(Files *files, StepKind kind, unsigned slot, const char *first,
                              const char *second) {
    return add_step(files, step_of(kind, slot, first, strlen(first), second, strlen(second)));
}

static void add_filled_buffer(Files *files, unsigned slot, int32_t value) {
    add_step(files, step_of(STEP_BUFFER, slot, &whole, sizeof whole, NULL, 0));
    add_step(files, step_of(STEP_FILL, slot, &whole, sizeof whole, &value, sizeof value));
}

static uint64_t add_read(Files *files, unsigned slot) {
    return add_step(files, step_of(STEP_READ, slot, &whole, sizeof whole, NULL, 0));
}

// Launches a kernel that takes the buffer in slot 0, and `k`.
static Message launch_step(unsigned program, const char *name, const Grid *grid, const int32_t *k) {
    static const StepArgument arguments[] = {{ARGUMENT_SLOT, 0, 0}, {ARGUMENT_VALUE, 0, sizeof *k}};
    Message step = step_of(STEP_LAUNCH, program, grid, sizeof *grid, name, strlen(name));
    message_set(&step, LAUNCH_ARGUMENTS, arguments, sizeof arguments);
    message_set(&step, LAUNCH_VALUES, k, sizeof *k);
    return step;
}

static const Grid plain_grid = {.dimensions = 1, .global_size = {COUNT}, .local_size = {1}};

// Gives the worker's exit status.
static int run_plan(Files *files) {
    const char *argv[] = {WORKER, files->plan_path, files->records_path, NULL};
    int status = 0;
    assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                             &status, NULL));
    assert_true(WIFEXITED(status));
    // The records have replaced the file.
    close(files->records);
    files->records = open(files->records_path, O_RDONLY | O_CLOEXEC);
    files->record_count = 0;
    return WEXITSTATUS(status);
}

static void clear_message(void *message) {
    message_clear(message);
}

// The records that are passed over on the way must be RECORD_DONE.
static const Message *record_of(Files *files, uint64_t tag) {
    for (;;) {
        Message *record = arena_own(files->arena, ARENA_NEW(files->arena, Message), clear_message);
        assert_int_equal(message_read(files->records, record), READ_OK);
        assert_int_equal(record->header.tag, ++files->record_count);
        if (record->header.tag == tag)
            return record;
        if (!record_is_done(record))
            fail_msg("%s", (const char *)record->parts[0]);
    }
}

static void assert_all_equal(const Message *record, int32_t value) {
    const int32_t expected[COUNT] = {value, value, value, value};
    assert_int_equal(record->header.sizes[0], sizeof expected);
    assert_memory_equal(record->parts[0], expected, sizeof expected);
}

static void test_buffers_last_across_launches_and_programs(void **state) {
    Files *files = *state;
    add_text_step(files, STEP_OPEN, 0, "", "");
    add_text_step(files, STEP_BUILD, 0, add_source, "");
    add_text_step(files, STEP_FILE, 0, "a folder/body.h", "p[get_global_id(0)] *= k;");
    add_text_step(files, STEP_LINK, 0, "headers", "a folder");
    add_text_step(files, STEP_BUILD, 1, "kernel void scale(global int *p, int k) {\n#include \"body.h\"\n}",
                  "-I headers");
    add_filled_buffer(files, 0, 5);
    add_filled_buffer(files, 1, 0);
    const uint64_t launch = add_step(files, launch_step(0, "add", &plain_grid, &(int32_t){2}));
    add_step(files, step_of(STEP_COPY, 1, &(CopySpan){.size = whole.size}, sizeof(CopySpan), NULL, 0));
    add_step(files, launch_step(1, "scale", &plain_grid, &(int32_t){3}));
    const uint64_t scaled = add_read(files, 0), copied = add_read(files, 1);

    assert_int_equal(run_plan(files), 0);
    assert_true(record_of(files, launch)->header.nanoseconds > 0);
    assert_all_equal(record_of(files, scaled), 21);
    assert_all_equal(record_of(files, copied), 7);
}

static void test_a_gate_holds_back_a_launch(void **state) {
    Files *files = *state;
    Grid gated = plain_grid;
    gated.has_gate = true;
    add_text_step(files, STEP_OPEN, 0, "", "");
    add_text_step(files, STEP_BUILD, 0, add_source, "");
    add_filled_buffer(files, 0, 0);
    add_step(files, launch_step(0, "add", &gated, &(int32_t){1}));
    const uint64_t second = add_step(files, launch_step(0, "add", &gated, &(int32_t){1}));
    const uint64_t result = add_read(files, 0);

    assert_int_equal(run_plan(files), 0);
    assert_int_equal(record_of(files, second)->header.kind, RECORD_SKIPPED);
    assert_all_equal(record_of(files, result), 1);
}

static void test_a_binary_stands_in_for_its_source(void **state) {
    Files *files = *state;
    add_text_step(files, STEP_OPEN, 0, "", "");
    add_text_step(files, STEP_BUILD, 0, add_source, "");
    const uint64_t saved = add_step(files, step_of(STEP_BINARY, 0, NULL, 0, NULL, 0));
    assert_int_equal(run_plan(files), 0);
    const Message *binary = record_of(files, saved);

    // The plan grows, and is run again from its start.
    Message from_binary = step_of(STEP_BUILD, 1, "#error", strlen("#error"), NULL, 0);
    message_set(&from_binary, BUILD_BINARY, binary->parts[0], binary->header.sizes[0]);
    Message from_source = step_of(STEP_BUILD, 2, add_source, strlen(add_source), NULL, 0);
    message_set(&from_source, BUILD_BINARY, "not a binary", strlen("not a binary"));
    add_step(files, from_binary);
    add_step(files, from_source);
    add_filled_buffer(files, 0, 0);
    add_step(files, launch_step(1, "add", &plain_grid, &(int32_t){1}));
    add_step(files, launch_step(2, "add", &plain_grid, &(int32_t){2}));
    const uint64_t result = add_read(files, 0);

    assert_int_equal(run_plan(files), 0);
    assert_all_equal(record_of(files, result), 3);
}

static void test_an_image_keeps_its_pixels(void **state) {
    Files *files = *state;
    enum { IMAGE_2D = 0x10F1, RGBA = 0x10B5, UNSIGNED_INT8 = 0x10DA };
    const ImageLayout layout = {IMAGE_2D, RGBA, UNSIGNED_INT8, .width = 2, .height = 2};
    const int32_t pixels[COUNT] = {9, 9, 9, 9};
    add_text_step(files, STEP_OPEN, 0, "", "");
    add_step(files, step_of(STEP_IMAGE, 0, &layout, sizeof layout, pixels, sizeof pixels));
    const uint64_t result = add_read(files, 0);

    assert_int_equal(run_plan(files), 0);
    assert_all_equal(record_of(files, result), 9);
}

static void test_a_hang_ends_the_records(void **state) {
    Files *files = *state;
    add_text_step(files, STEP_OPEN, 0, "", "");
    add_text_step(files, STEP_BUILD, 0,
                  "kernel void spin(volatile global int *p, int k) { while (*p != k); }", "");
    add_filled_buffer(files, 0, 0);
    const int32_t never = 1;
    Message step = launch_step(0, "spin", &plain_grid, &never);
    step.header.nanoseconds = 200000000;
    const uint64_t launch = add_step(files, step);
    add_read(files, 0);

    assert_int_equal(run_plan(files), 1);
    assert_int_equal(record_of(files, launch)->header.kind, RECORD_TIMED_OUT);
    assert_int_equal(message_read(files->records, &step), READ_END);
}

static void test_senseless_steps_are_refused_and_the_plan_goes_on(void **state) {
    Files *files = *state;
    add_read(files, 0); // No device is open.
    add_step(files, step_of(STEP_KIND_COUNT, 0, NULL, 0, NULL, 0));
    add_step(files, step_of(STEP_DESCRIBE, SLOT_COUNT, NULL, 0, NULL, 0));
    add_text_step(files, STEP_FILE, 0, files->plan_path, "");
    add_text_step(files, STEP_LINK, 0, "up", "..");
    add_text_step(files, STEP_LINK, 0, "../link", "a");
    const uint64_t last = add_text_step(files, STEP_FILE, 0, "a/../b.h", "");

    assert_int_equal(run_plan(files), 0);
    for (uint64_t tag = 1; tag <= last; tag++)
        assert_int_equal(record_of(files, tag)->header.kind, RECORD_REFUSED);
}

static void test_a_plan_of_another_version_is_refused(void **state) {
    Files *files = *state;
    const MessageHeader header = {.magic = PROTOCOL_MAGIC, .version = PROTOCOL_VERSION + 1};
    assert_true(write_fully(files->plan, &header, sizeof header));
    assert_int_equal(run_plan(files), 2);
}

static void test_a_plan_that_is_cut_short_is_refused(void **state) {
    Files *files = *state;
    add_text_step(files, STEP_FILE, 0, "a.h", "text");
    assert_int_equal(ftruncate(files->plan, sizeof(MessageHeader) + 1), 0);
    assert_int_equal(run_plan(files), 2);
}

#define FILES_TEST(test) cmocka_unit_test_setup_teardown(test, files_setup, files_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        FILES_TEST(test_buffers_last_across_launches_and_programs),
        FILES_TEST(test_a_gate_holds_back_a_launch),
        FILES_TEST(test_a_binary_stands_in_for_its_source),
        FILES_TEST(test_an_image_keeps_its_pixels),
        FILES_TEST(test_a_hang_ends_the_records),
        FILES_TEST(test_senseless_steps_are_refused_and_the_plan_goes_on),
        FILES_TEST(test_a_plan_of_another_version_is_refused),
        FILES_TEST(test_a_plan_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
