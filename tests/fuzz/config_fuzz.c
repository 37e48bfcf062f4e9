// A `.clcheck.yaml`, and its patterns against a path.
#include "cli/config/config.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    const Config *config = config_load(arena, fuzz_file(arena, CONFIG_NAME, bytes, size), &error);
    ASSERT_EXPLAINED(config, error);
    if (!config)
        return;
    const char *path =
        arena_printf(arena, "%s/src/a/a/a/a/a/a/a/a/fft/aaaaaaaaaaaaaaaaaaaaaaaa.cl", config->folder);
    config_excludes(config, path);
    g_ptr_array_unref(config_sections_for(config, path));
}
