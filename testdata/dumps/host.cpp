#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <vector>

int main() {
    std::vector<int> data(256);
    cl::Context context(CL_DEVICE_TYPE_ALL);
    cl::CommandQueue queue(context);
    cl::Program program(context, R"(kernel void fill(global int *a, int v) { a[get_global_id(0)] = v; })");
    program.build("-cl-std=CL1.2");
    cl::Kernel fill(program, "fill");
    cl::Buffer buffer(context, CL_MEM_WRITE_ONLY, data.size() * sizeof(int));
    fill.setArg(0, buffer);
    fill.setArg(1, -1);
    queue.enqueueNDRangeKernel(fill, cl::NullRange, cl::NDRange(256), cl::NDRange(64));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, 1024, data.data());
    return data[0];
}
