#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

extern cl_device_id device;

static cl_program cached(cl_context c, int ok, const unsigned char *b, size_t n) {
    cl_int err;
    cl_program program = NULL;
    if (ok) {
        program = clCreateProgramWithBinary(c, 1, &device, &n, &b, NULL, &err);
        if (err) program = NULL;
    }
    return program;
}

cl_program compile(cl_context c, int ok, const unsigned char *b, size_t n, const char *text) {
    cl_int err;
    cl_program program = cached(c, ok, b, n);
    if (!program) {
        program = clCreateProgramWithSource(c, 1, &text, NULL, &err);
        if (err) return NULL;
    }
    return program;
}
