// A small host of the usual kind: the C++ bindings, and a kernel in a raw string.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <iostream>
#include <vector>

static const char source[] = R"(
kernel void saxpy(float a, global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] += a * x[i];
}
)";

int main() {
    const int count = 1000;
    const size_t group = 64, bytes = count * sizeof(float);
    std::vector<float> x(count, 1.0f), y(count, 2.0f);

    cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    cl::Program program(context, source, true);
    cl::Buffer x_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, x.data());
    cl::Buffer y_buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, y.data());

    cl::Kernel saxpy(program, "saxpy");
    saxpy.setArg(0, 3.0f);
    saxpy.setArg(1, x_buffer);
    saxpy.setArg(2, y_buffer);
    saxpy.setArg(3, count);
    queue.enqueueNDRangeKernel(saxpy, cl::NullRange, (count + group - 1) / group * group, group);
    queue.enqueueReadBuffer(y_buffer, CL_TRUE, 0, bytes, y.data());
    std::cout << y[0] << '\n';
}
