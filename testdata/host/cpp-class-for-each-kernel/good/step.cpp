#include "steps.h"

#include <assert.h>

static cl_int (*pSetKernelArg)(cl_kernel, cl_uint, size_t, const void *) = nullptr;

void resolve(int symbol, void **pointer);

void load_library()
{
    resolve(1, reinterpret_cast<void **>(&pSetKernelArg));
}

Step::Step(cl_program program, const char *name)
{
    handle = clCreateKernel(program, name, nullptr);
}

void Step::set(cl_uint index, size_t size, const void *value)
{
    assert(pSetKernelArg != nullptr);
    pSetKernelArg(handle, index, size, value);
}
