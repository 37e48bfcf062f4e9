#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

class Step {
protected:
    Step(cl_program program, const char *name);
    void set(cl_uint index, size_t size, const void *value);

private:
    cl_kernel handle;
};

class SeedStep : public Step {
public:
    SeedStep(cl_program program) : Step(program, "seed_cells") {}
    void bind(cl_mem cells, cl_ulong seed);
};

class AgeStep : public Step {
public:
    AgeStep(cl_program program) : Step(program, "age_cells") {}
    void bind(cl_mem cells, cl_ulong years);
};
