#include "runner/libexec.h"

#include "analyzer/core/error.h"
#include "analyzer/core/platform.h"

char *libexec_path(const char *name, GError **error) {
    static const char *const folders[] = {".", "../libexec/clcheck"};
    g_autofree char *program = platform_executable_path();
    g_autofree char *home = g_path_get_dirname(program ? program : ".");
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(home, folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(path, NULL);
    }
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_DEVICE,
                "running kernels needs %s, which is not in %s: install the OpenCL ICD loader and a driver "
                "(Debian: ocl-icd-opencl-dev, pocl-opencl-icd), and build clcheck again",
                name, home);
    return NULL;
}
