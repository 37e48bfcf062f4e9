// Stands in for libFuzzer's main: gives the target each file of one folder.
#include "analyzer/core/stack.h"
#include "tests/fuzz/fuzz.h"

static void *replay(void *folder) {
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    for (const char *name = NULL; files && (name = g_dir_read_name(files)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        size_t size = 0;
        g_printerr("%s\n", path);
        const bool is_read = g_file_get_contents(path, &bytes, &size, NULL);
        g_assert(is_read);
        // A copy of just that size, so that a sanitizer sees a read past its end.
        g_autofree uint8_t *exact = g_memdup2(bytes, MAX(size, 1));
        LLVMFuzzerTestOneInput(exact, size);
    }
    g_assert(count > 0);
    return NULL;
}

int main(int argc, char **argv) {
    g_assert(argc == 2);
    call_on_large_stack(replay, argv[1]);
    return 0;
}
