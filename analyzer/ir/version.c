#include "analyzer/ir/version.h"

#include <glib.h>
#include <string.h>

static const unsigned versions[] = {OPENCL_1_0, OPENCL_1_1, OPENCL_1_2,     OPENCL_2_0,
                                    OPENCL_3_0, OPENCL_3_1, OPENCL_CXX_1_0, OPENCL_CXX_2021};
const char *const opencl_version_names[] = {"CL1.0", "CL1.1", "CL1.2",     "CL2.0", "CL3.0",
                                            "CL3.1", "CLC++", "CLC++2021", NULL};

unsigned opencl_version_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        if (g_ascii_strcasecmp(name, opencl_version_names[i]) == 0)
            return versions[i];
    return g_ascii_strcasecmp(name, "CLC++1.0") == 0 ? OPENCL_CXX_1_0 : 0;
}

const char *opencl_version_name(unsigned version) {
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        if (version == versions[i])
            return opencl_version_names[i];
    g_assert_not_reached();
}

const char *opencl_version_digits(unsigned version) {
    return opencl_version_name(version) + strlen("CL");
}
