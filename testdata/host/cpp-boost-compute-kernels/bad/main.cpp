#include <boost/compute/core.hpp>

namespace compute = boost::compute;

static const char source[] = BOOST_COMPUTE_STRINGIZE_SOURCE(
    kernel void spread(global int *values, local int *tile, uint count)
    {
        tile[get_local_id(0)] = count;
        values[get_global_id(0)] = tile[get_local_id(0)];
    }
);

void from_string(compute::context &context, compute::command_queue &queue)
{
    compute::program program = compute::program::create_with_source(source, context);
    program.build();
    compute::kernel kernel(program, "spread");
    compute::vector<int> values(64, context);
    size_t count = 64;
    kernel.set_args(values, compute::local_buffer<int>(16), count); // expect: arg-size
    queue.enqueue_1d_range_kernel(kernel, 0, 64, 16).wait();
}

void in_groups(compute::context &context, compute::command_queue &queue)
{
    compute::kernel kernel = compute::kernel::create_with_source(source, "spread", context);
    compute::vector<int> values(128, context);
    kernel.set_arg(0, values.get_buffer());
    kernel.set_arg(1, 32 * sizeof(int), NULL);
    kernel.set_arg(2, 7u);
    queue.enqueue_nd_range_kernel(kernel, compute::dim(0), compute::dim(100), compute::dim(32)); // expect: launch-size
}

void from_file(compute::context &context, compute::command_queue &queue)
{
    compute::kernel kernel = compute::program::build_with_source_file("scale.cl", context).create_kernel("scale");
    float samples[64] = {0};
    compute::buffer buffer(context, 64);
    queue.enqueue_write_buffer(buffer, 0, sizeof samples, samples); // expect: buffer-size
    kernel.set_arg(0, buffer);
    kernel.set_arg(1, 2.0f);
    
    queue.enqueue_1d_range_kernel(kernel, 0, 64, 0); // expect: arg-unset
}

void with_other_elements(compute::context &context, compute::command_queue &queue)
{
    compute::program program = compute::program::build_with_source_file("scale.cl", context);
    compute::kernel kernel(program, "scale");
    compute::vector<double> samples(64, context);
    kernel.set_args(samples, 2.0f, 64); // expect: arg-type
    queue.enqueue_1d_range_kernel(kernel, 0, 64, 0);
}
