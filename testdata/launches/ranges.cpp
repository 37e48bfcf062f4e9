// The C++ bindings: one buffer twice, an offset, a null range, and sizes from the command line.
#define CL_HPP_TARGET_OPENCL_VERSION 200
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdlib>

static const char *source = R"(
kernel void difference(global const int *in, global int *out) { // expect-verdict: faulty
    out[get_global_id(0)] = in[get_global_id(0) + 1]; // expect: data-race
}
kernel void negate(global const int *in, global int *out) { // expect-verdict: safe
    out[get_global_id(0)] = -in[get_global_id(0)];
}
kernel void shift_near(global int *a) { // expect-verdict: faulty
    a[get_global_id(0)] = a[get_global_id(0) - get_global_offset(0)]; // expect: data-race
}
kernel void shift_far(global int *a) { // expect-verdict: safe
    a[get_global_id(0)] = a[get_global_id(0) - get_global_offset(0)];
}
kernel void by_local_id(global int *a) { // expect-verdict: faulty
    a[get_local_id(0)] += 1; // expect: data-race
}
kernel void first_row(global int *a) { // expect-verdict: faulty
    a[get_global_id(0)] += 1; // expect: data-race
}
kernel void every_row(global int *a, int width) { // expect-verdict: safe
    a[get_global_id(1) * width + get_global_id(0)] += 1;
}
)";

int main(int, char **argv) {
    cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    cl::Program program(context, source, true);
    cl::Buffer a(context, CL_MEM_READ_WRITE, 4096);
    const int width = std::atoi(argv[1]), height = std::atoi(argv[2]);

    cl::KernelFunctor<cl::Buffer, cl::Buffer> difference(program, "difference"), negate(program, "negate");
    difference(cl::EnqueueArgs(queue, cl::NDRange(128)), a, a);
    negate(cl::EnqueueArgs(queue, cl::NDRange(128)), a, a);

    cl::KernelFunctor<cl::Buffer> near(program, "shift_near"), by_local_id(program, "by_local_id");
    near(cl::EnqueueArgs(queue, cl::NDRange(16), cl::NDRange(128), cl::NDRange(64)), a);
    by_local_id(cl::EnqueueArgs(queue, cl::NDRange(width)), a);

    cl::Kernel far(program, "shift_far"), first_row(program, "first_row"), every_row(program, "every_row");
    far.setArg(0, a);
    queue.enqueueNDRangeKernel(far, cl::NDRange(128), cl::NDRange(128), cl::NDRange(64));
    first_row.setArg(0, a);
    queue.enqueueNDRangeKernel(first_row, cl::NullRange, cl::NDRange(width, height));
    every_row.setArg(0, a);
    every_row.setArg(1, width);
    queue.enqueueNDRangeKernel(every_row, cl::NullRange, cl::NDRange(width, height));
    queue.finish();
}
