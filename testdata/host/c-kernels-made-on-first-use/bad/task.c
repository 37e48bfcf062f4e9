#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <engine/missing.h>

struct task { cl_kernel turning; };

void task_setup(struct task *task, Engine *engine)
{
    task->turning = engine_get_kernel(engine, "ops.cl", "turn", NULL);
}

void task_process(struct task *task, Profiler *profiler, cl_command_queue queue, cl_mem samples, Extent *extent)
{
    cl_float factor = 2;
    cl_int count = 64;
    clSetKernelArg(task->turning, 0, sizeof samples, &samples);
    clSetKernelArg(task->turning, 1, sizeof factor, &factor);
    (void)count;
    profiler_call(profiler, queue, task->turning, 1, extent->sizes, NULL); // expect: arg-unset
}
