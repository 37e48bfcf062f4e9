// A `.sim` file for the kernel `k` of `k.cl`, and the dumps that it asks for.
#include "runner/trial/limits.h"
#include "runner/trial/sim.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    static char *path;
    if (!path) {
        fuzz_file(arena, "k.cl", "", 0);
        path = g_strdup(fuzz_file(arena, "k.sim", "", 0));
    }
    const Source *source = fuzz_source(arena, path, bytes, size);
    if (!source)
        return;
    g_autoptr(GError) error = NULL;
    GArray *dumps = arena_array(arena, sizeof(SimDump));
    const Sim *sim = sim_read(arena, source, &error);
    Trial *trial = sim ? sim_trial(arena, sim, fuzz_unit()->kernels->pdata[0], dumps, &error) : NULL;
    ASSERT_EXPLAINED(trial, error);
    const TrialLimits limits = limits_of(&(DeviceFacts){
        .local_memory_bytes = 1 << 14, .global_memory_bytes = 1 << 20, .max_buffer_bytes = 1 << 14});
    if (!trial || limits_check_memory(arena, trial, (ShadowSize){0}, &limits))
        return;
    sim_fill(arena, sim, trial);
    for (unsigned i = 0; i < dumps->len; i++) {
        const SimDump *dump = &g_array_index(dumps, SimDump, i);
        g_autoptr(GString) out = g_string_new(NULL);
        trial->contents[dump->param->index].after = trial->contents[dump->param->index].before;
        sim_write_dump(out, trial, dump);
    }
}
