#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

typedef cl_int (*Setter)(cl_kernel, cl_uint, size_t, const void *);
struct symbols {
    cl_kernel (*app_clCreateKernel)(cl_program, const char *, cl_int *);
    Setter clSetKernelArg;
    cl_int (*clReleaseKernel)(cl_kernel);
    void (*on_clSetKernelArg)(const char *, float); // Another prototype.
};
#define CALL(method, ...) table->method(__VA_ARGS__)

extern Setter __clewSetKernelArg;
#define clSetKernelArgLoaded __clewSetKernelArg

static Setter by_assignment, by_row, by_output, not_loaded;
static const struct { const char *name; void *pointer; } rows[] = {{"clSetKernelArg", &by_row}};
void load_symbol(const char *name, void **pointer);
cl_int app_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value);

void load(void *library)
{
    *(void **)&by_assignment = dlsym(library, "clSetKernelArg");
    *(void **)rows[0].pointer = dlsym(library, rows[0].name);
    load_symbol("clSetKernelArg", (void **)&by_output);
}

void stage(struct symbols *table, cl_program program)
{
    cl_int err;
    float factor = 2;
    cl_kernel k = table->app_clCreateKernel(program, "trim", &err);
    if (err) return;
    CALL(clSetKernelArg, k, 1, sizeof factor, &factor);
    clSetKernelArgLoaded(k, 1, sizeof factor, &factor);
    (*by_assignment)(k, 1, sizeof factor, &factor);
    by_row(k, 1, sizeof factor, &factor);
    by_output(k, 1, sizeof factor, &factor);
    app_clSetKernelArg(k, 1, sizeof factor, &factor);
    not_loaded(k, 7, sizeof factor, &factor);
    table->on_clSetKernelArg("factor", 2);
    table->clReleaseKernel(k);
}
