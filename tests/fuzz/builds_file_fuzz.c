// A file of recorded builds, whose launches are fitted to a kernel and analysed, and which is then added to.
#include "cli/builds/builds_file.h"
#include "rules/programs.h"
#include "tests/fuzz/fuzz.h"

static void analyse(Arena *arena, const RecordedLaunch *launch) {
    const Unit *unit = fuzz_unit();
    const Signature signature = {.kernel = unit->kernels->pdata[0], .build = &(Build){.is_exact = true}};
    Launches *launches = launches_new(arena);
    launches_add(launches, &signature, recorded_launch_fit(arena, launch, signature.kernel), false);
    g_autoptr(Report) report = report_new();
    const ProgramCheck check = {
        .unit = unit, .launches = launches, .kernels = unit->kernels, .skips_text = true};
    rules_check_program(arena, &check, &fuzz_every_rule, report);
}

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    const char *path = fuzz_file(arena, "builds.json", bytes, size);
    const GArray *builds = builds_file_load(arena, path, &error);
    ASSERT_EXPLAINED(builds, error);
    if (!builds)
        return;
    const RecordedBuild *first = builds->len > 0 ? &g_array_index(builds, RecordedBuild, 0) : NULL;
    if (first && first->kernel_count > 0 && first->kernels[0].launch_count > 0)
        analyse(arena, &first->kernels[0].launches[0]);

    // What is written can be read, and has lost no build.
    json_auto_t *added = json_pack("[{s[{ss}] s[] s[]}]", "source", "file", "added.cl", "options", "kernels");
    unsigned left_out = 0;
    g_assert(builds_file_add(path, added, &left_out, NULL));
    const GArray *again = builds_file_load(arena, path, NULL);
    g_assert(again && again->len >= builds->len);
}
