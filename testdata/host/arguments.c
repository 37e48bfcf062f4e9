// flags: --ignore resource-leak,unchecked-error
#include "harness.h"

void value_for_buffer(void) {
    cl_int n = 1;
    SET(make(BUMP), 0, n); // expect: arg-kind
}

void buffer_for_value(void) {
    cl_mem a = buffer();
    SET(make(BUMP), 1, a); // expect: arg-kind
}

void handle_without_its_address(void) {
    cl_mem a = buffer();
    clSetKernelArg(make(BUMP), 0, sizeof a, a); // expect: arg-kind
}

void host_array_for_buffer(void) {
    int *data = malloc(256);
    cl_mem a = filled(data, 256);
    SET(make(BUMP), 0, data); // expect: arg-kind
}

void local_for_global(void) {
    clSetKernelArg(make("kernel void k(global int *a) {}"), 0, 256, NULL); // expect: arg-kind
}

void buffer_for_image(void) {
    cl_mem a = buffer();
    SET(make("kernel void k(read_only image2d_t a) {}"), 0, a); // expect: arg-kind
}

void flat_image_for_volume(void) {
    cl_mem a = image(0);
    SET(make("kernel void k(read_only image3d_t a) {}"), 0, a); // expect: arg-kind
}

void image_for_sampler(void) {
    cl_mem a = image(0);
    SET(make("kernel void k(sampler_t s) {}"), 0, a); // expect: arg-kind
}

void shared_memory_for_value(void) {
    int *a = clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0);
    clSetKernelArgSVMPointer(make(BUMP), 1, a); // expect: arg-kind
}

void no_local_memory(void) {
    clSetKernelArg(make("kernel void k(local int *a) {}"), 0, 0, NULL); // expect: arg-size
}

void float_for_int(void) {
    float n = 64;
    SET(make(BUMP), 1, n); // expect: arg-type
}

void long_for_double(void) {
    size_t x = 2;
    SET(make("kernel void k(double x) {}"), 0, x); // expect: arg-type
}

void int_vector_for_float_vector(void) {
    cl_int4 v = {{1, 2, 3, 4}};
    SET(make("kernel void k(float4 v) {}"), 0, v); // expect: arg-type
}

void floats_uploaded_for_ints(void) {
    cl_command_queue q = queue(0);
    cl_mem in = buffer(), out = buffer();
    cl_kernel k = copier(in, out);
    float *data = malloc(64 * sizeof *data);
    clEnqueueWriteBuffer(q, in, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: arg-type
    launch(q, k);
}

void ints_read_back_as_floats(void) {
    cl_command_queue q = queue(0);
    cl_mem out = buffer();
    float data[64];
    launch(q, copier(buffer(), out));
    clEnqueueReadBuffer(q, out, CL_TRUE, 0, 256, data, NO_EVENTS); // expect: arg-type
}

void fields_in_another_order(void) {
    struct { cl_int height, width; } s = {1, 2};
    SET(make("typedef struct { int width, height; } S; kernel void k(S s) {}"), 0, s); // expect: struct-layout
}

void wider_field(void) {
    struct { size_t n; cl_float x; } s = {1, 2};
    SET(make("typedef struct { uint n; float x; } S; kernel void k(S s) {}"), 0, s); // expect: struct-layout
}

void field_of_another_type(void) {
    struct { cl_int n; cl_int weight; } s = {1, 2};
    SET(make("typedef struct { int count; float w; } S; kernel void k(S s) {}"), 0, s); // expect: struct-layout
}

void triples_for_float3(void) {
    static struct { float x, y, z; } points[100];
    cl_mem a = filled(points, sizeof points);
    cl_kernel k = make("kernel void k(global float3 *p) { p[get_global_id(0)] *= 2; }");
    SET(k, 0, a); // expect: struct-layout
    launch(queue(0), k);
}

void index_counted_from_one(void) {
    cl_mem a = buffer();
    cl_int n = 64;
    cl_kernel k = make(BUMP);
    SET(k, 0, a);
    SET(k, 2, n); // expect: arg-index
    launch(queue(0), k);
}

void copied_line(void) {
    cl_mem in = buffer(), out = buffer();
    cl_kernel k = make(COPY);
    SET(k, 0, in);
    SET(k, 0, out); // expect: arg-unset
    launch(queue(0), k);
}

void copied_line_of_a_kernel_that_escapes(void) {
    cl_mem in = buffer(), out = buffer();
    cl_kernel k = make(COPY);
    elsewhere(k);
    while (unknown()) {
        SET(k, 1, in); // expect: arg-unset
        SET(k, 1, out);
        launch(queue(0), k);
    }
}

void copied_line_beside_code_that_does_not_compile(void) {
    cl_mem in = buffer(), out = buffer();
    cl_kernel k = make(COPY);
    start_timer(TIMER_FROM_A_MISSING_HEADER);
    SET(k, 0, in);
    SET(k, 0, out); // expect: arg-unset
    launch(queue(0), k);
}

void clone_made_too_early(void) {
    cl_kernel k = make(COPY);
    launch(queue(0), clCloneKernel(k, NULL)); // expect: arg-unset
}

void kernel_that_an_option_leaves_out(void) {
    cl_program p = build("#ifdef FAST\nkernel void fast(void) {}\n#endif\nkernel void slow(void) {}", "");
    clCreateKernel(p, "fast", NULL); // expect: unknown-kernel
}

void kernel_of_a_linked_program(void) {
    const char *source = BUMP;
    cl_program object = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    cl_program p = clLinkProgram(context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL);
    clCreateKernel(p, "K", NULL); // expect: unknown-kernel
}
