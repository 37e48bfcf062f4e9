// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

static cl_program from_source(const char *source) { return clCreateProgramWithSource(context, 1, &source, NULL, NULL); }

static cl_program compiled(const char *source) {
    cl_program program = from_source(source);
    clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    return program;
}

static cl_program linked(cl_program input, const char *options) {
    return clLinkProgram(context, 0, NULL, options, 1, &input, NULL, NULL, NULL);
}

void binary_is_not_built(const unsigned char *binary, size_t size) {
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    
    clCreateKernel(program, "k", NULL); // expect: api-misuse
}

void all_kernels_before_the_build(void) {
    cl_uint count;
    clCreateKernelsInProgram(from_source(BUMP), 0, NULL, &count); // expect: api-misuse
}

void kernel_of_a_library(void) {
    cl_program library = linked(compiled(BUMP), "-create-library");
    clCreateKernel(library, "k", NULL); // expect: api-misuse
}

void link_of_a_source(void) {
    cl_program input = from_source(BUMP);
    clLinkProgram(context, 0, NULL, NULL, 1, &input, NULL, NULL, NULL); // expect: api-misuse
}

void argument_of_a_linked_kernel(void) {
    cl_long n = 64;
    SET(clCreateKernel(linked(compiled(BUMP), NULL), "k", NULL), 1, n); // expect: arg-size
}

void type_from_an_embedded_header(void) {
    const char *names[] = {"lib/types.h", "lib/all.h"};
    const cl_program headers[] = {from_source("#pragma once\ntypedef struct { long items; } Count;"),
                                  from_source("#include <lib/types.h>")};
    cl_program program = from_source("#include \"lib/all.h\"\n#include \"lib/types.h\"\nkernel void k(Count n) {}");
    cl_int n = 64;
    clCompileProgram(program, 0, NULL, NULL, 2, headers, names, NULL, NULL);
    SET(clCreateKernel(linked(program, NULL), "k", NULL), 0, n); // expect: arg-size|struct-layout
}

void argument_of_the_only_kernel(cl_uint count) {
    cl_kernel *kernels = malloc(count * sizeof *kernels);
    cl_long n = 64;
    clCreateKernelsInProgram(build(BUMP, NULL), count, kernels, NULL);
    SET(kernels[0], 1, n); // expect: arg-size
}

void room_for_one_of_two(void) {
    cl_kernel kernels[2];
    clCreateKernelsInProgram(build(BUMP " kernel void idle(void) {}", NULL), 1, kernels, NULL); // expect: api-misuse
}

void clone_has_its_own_arguments(void) {
    cl_kernel original = make(COPY);
    cl_mem in = buffer(), out = buffer();
    size_t size = 64;
    SET(original, 0, in);
    cl_kernel clone = clCloneKernel(original, NULL);
    SET(original, 1, out);
    clEnqueueNDRangeKernel(queue(0), clone, 1, NULL, &size, NULL, NO_EVENTS); // expect: arg-unset
}

void built_again_under_a_kernel(void) {
    cl_program program = build(BUMP, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    
    clBuildProgram(program, 0, NULL, "-DFAST", NULL, NULL); // expect: api-misuse
}
