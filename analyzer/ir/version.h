// analyzer/ir/version.h: the versions of OpenCL C, numbered as `__OPENCL_C_VERSION__` numbers them.
#pragma once

#include <stdbool.h>

enum {
    OPENCL_1_0 = 100,
    OPENCL_1_1 = 110,
    OPENCL_1_2 = 120,
    OPENCL_2_0 = 200,
    OPENCL_3_0 = 300,
    OPENCL_3_1 = 310
};
// Each version of C++ for OpenCL comes just after the OpenCL C that it extends.
enum { OPENCL_CXX_1_0 = OPENCL_2_0 + 1, OPENCL_CXX_2021 = OPENCL_3_0 + 1 };

static inline bool opencl_version_is_cxx(unsigned version) {
    return version == OPENCL_CXX_1_0 || version == OPENCL_CXX_2021;
}

// As `-cl-std` takes them. Ends with NULL.
extern const char *const opencl_version_names[];
#define OPENCL_VERSION_CHOICES "CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CL3.1, CLC++ or CLC++2021"

// In either case. 0 if there is none.
unsigned opencl_version_named(const char *name);
// `CL1.2` and `1.2`.
const char *opencl_version_name(unsigned version);
const char *opencl_version_digits(unsigned version);
