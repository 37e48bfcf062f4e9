# The style of a course: Python 2, one flat script, declared dtypes, and sizes from the command line.
import sys
from time import time

import numpy
import pyopencl as cl

source = """
__kernel void add(__global const float *a, __global const float *b, __global float *c, const unsigned count)
{
    int i = get_global_id(0);
    if (i < count) c[i] = a[i] + b[i];
}
__kernel void first(const int steps, const float width, __local float *staged, __global float *sums)
{
    staged[get_local_id(0)] = steps * width;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = staged[0];
}
"""
LENGTH = int(sys.argv[1]) if len(sys.argv) > 1 else 1024
context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, source).build()
mf = cl.mem_flags

h_a = numpy.random.rand(LENGTH).astype(numpy.float32)
h_c = numpy.empty(LENGTH).astype(numpy.float32)
d_a = cl.Buffer(context, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=h_a)
d_c = cl.Buffer(context, mf.WRITE_ONLY, h_c.nbytes)

add = program.add
add.set_scalar_arg_dtypes([None, None, None, numpy.uint32])
started = time()
for i in xrange(10):
    add(queue, h_a.shape, None, d_a, d_c, LENGTH)  # expect: arg-index
    queue.finish()
print "It took", time() - started, "seconds"
cl.enqueue_read_buffer(queue, d_c, h_c).wait()

first = program.first
first.set_scalar_arg_dtypes([numpy.int32, numpy.int32, None, None])
group = first.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, context.devices[0])
groups = LENGTH / group
staged = cl.LocalMemory(numpy.dtype(numpy.float32).itemsize * group)
first(queue, (groups * group,), (group,), 8, 1.0 / LENGTH, staged, d_c)  # expect: arg-type
