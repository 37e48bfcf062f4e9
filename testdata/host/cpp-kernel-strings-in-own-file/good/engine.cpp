#include "engine.h"

template <typename T> struct Held {
    T value;
    Held &operator=(const T &handle) { value = handle; return *this; }
    operator T &() { return value; }
};

static cl_program compile(cl_context context, const std::string &source) {
    cl_int err;
    const char *text = source.c_str();
    size_t size = source.size();
    cl_program program = clCreateProgramWithSource(context, 1, &text, &size, &err);
    OK(err);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

struct Programs { Held<cl_program> accumulate, invert; };
struct Kernels { Held<cl_kernel> accumulator, inverter; };
struct Engine { Kernels *kernels; cl_command_queue queue; };

void open_programs(Programs *programs, cl_context context) {
    programs->accumulate = compile(context, Sources::accumulate);
    programs->invert = compile(context, Sources::invert);
}

void open_kernels(Kernels *kernels, Programs *programs) {
    cl_int err;
    kernels->accumulator = clCreateKernel(programs->accumulate, "accumulate", &err);
    OK(err);
    kernels->inverter = clCreateKernel(programs->invert, "invert", &err);
    OK(err);
}

void step(Engine *engine, cl_mem sums) { accumulate(engine->kernels->accumulator, engine->queue, sums, 64); }
