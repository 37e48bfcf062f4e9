// flags: --ignore resource-leak,unchecked-error
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

void buffer_in_elements(cl::Context &context, cl::CommandQueue &queue, const std::vector<float> &samples) {
    cl::Buffer wrong(context, CL_MEM_READ_ONLY, samples.size());
    queue.enqueueWriteBuffer(wrong, CL_TRUE, 0, samples.size() * sizeof(float), samples.data()); // expect: buffer-size
    cl::Buffer right(context, CL_MEM_READ_ONLY, sizeof(float) * samples.size());
    queue.enqueueWriteBuffer(right, CL_TRUE, 0, samples.size() * sizeof(float), samples.data());
}

void narrow_elements(cl::CommandQueue &queue, cl::Buffer &results, int count) {
    std::vector<float> narrow(count);
    queue.enqueueReadBuffer(results, CL_TRUE, 0, count * sizeof(double), narrow.data()); // expect: buffer-size
    short *shorts = new short[count];
    queue.enqueueReadBuffer(results, CL_TRUE, 0, count * sizeof(int), shorts); // expect: buffer-size
    delete[] shorts;
}

void grown_by_one(cl::CommandQueue &queue, cl::Buffer &offsets, int count) {
    std::vector<int> starts(count);
    starts.push_back(count);
    queue.enqueueWriteBuffer(offsets, CL_TRUE, 0, (count + 1) * sizeof(int), starts.data());
}
