#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

struct engine;
struct job { int priority; cl_kernel kernel; };
cl_kernel engine_kernel(struct engine *, const char *file, const char *, const char *options);
cl_kernel engine_kernel_from_text(struct engine *, const char *, const char *);
void engine_fill(struct job *, const char *, const char *);
void *engine_object(const char *);
cl_int engine_set(cl_kernel, ...);
cl_int engine_set_counted(cl_kernel, int count, ...);
void engine_launch(struct engine *, cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *);
void engine_launch_over(cl_command_queue, cl_kernel, int count, const size_t *global);

void by_file(struct engine *engine, const char *options, cl_mem samples)
{
    cl_long factor = 2;
    cl_int count = 64;
    cl_kernel k = engine_kernel(engine, "fade.cl", "fade", options);
    engine_set(k, sizeof samples, &samples, sizeof factor, &factor, sizeof count, &count, NULL); // expect: arg-size
}

void launched(struct engine *engine, cl_command_queue queue, cl_mem samples)
{
    cl_float factor = 2;
    cl_int count = 64;
    size_t global = 64;
    struct job job;
    engine_fill(&job, "fade", "fade_out");
    engine_set_counted(job.kernel, 2, sizeof samples, &samples, sizeof factor, &factor);
    engine_launch(engine, queue, job.kernel, 1, &global, NULL); // expect: arg-unset
}

// The helper may pass its number on as the last argument.
void in_doubt(struct engine *engine, cl_command_queue queue, cl_mem samples, int count)
{
    cl_float factor = 2;
    size_t global = 64;
    cl_kernel k = engine_kernel(engine, "fade.cl", "fade_in", NULL);
    engine_set(k, sizeof samples, &samples, sizeof factor, &factor, NULL);
    engine_launch_over(queue, k, count, &global);
}

void by_source(struct engine *engine, cl_mem samples)
{
    cl_kernel k = engine_kernel_from_text(engine, "kernel void wipe(global int *a) { a[get_global_id(0)] = 0; }", "wipe");
    clSetKernelArg(k, 1, sizeof samples, &samples); // expect: arg-index
}

void untyped(cl_mem samples)
{
    void *object = engine_object("fade_up");
    clSetKernelArg(object, 3, sizeof samples, &samples); // expect: arg-index
}
