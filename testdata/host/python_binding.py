# What PyOpenCL itself does with a call before OpenCL sees it.
import numpy as np
import pyopencl as cl
import pyopencl.array

context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void fill(global float *x) { x[get_global_id(0)] = 1; }").build()
small = cl.Buffer(context, cl.mem_flags.READ_WRITE, 256)
large = cl.Buffer(context, cl.mem_flags.READ_WRITE, 512)
table = np.zeros((8, 8), np.float32)
columns = cl.array.zeros(queue, 64, np.float32)

cl.enqueue_copy(queue, small, large)  # expect: buffer-size
cl.enqueue_copy(queue, table, columns)  # expect: api-misuse
cl.enqueue_copy(queue, small, table[::2])  # expect: api-misuse
cl.enqueue_copy(queue, table[:, 2:5], cl.Buffer(context, cl.mem_flags.READ_WRITE, 256))  # expect: api-misuse
cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=table[::-1])  # expect: api-misuse
cl.enqueue_fill(queue, small, np.float32(0), 256, offset=4)  # expect: buffer-size
program.fill(queue, (2,), (16,), small, g_times_l=True, global_offset=(3,))  # expect: buffer-size
program.fill(queue, (0,), (0,), large, allow_empty_ndrange=False)  # expect: launch-size
cl.enqueue_copy(queue, small, np.zeros((8, 8), np.float32, order="F")[:, 0])


def bind(kernel):
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 256)
    kernel.set_args(buffer)
    return buffer


fill = program.fill
bind(fill)
cl.enqueue_nd_range_kernel(queue, fill, (64,), None)  # expect: use-after-release


def move(pair):
    text = "kernel void move(global float *x, int4 to) { x[get_global_id(0)] = to.x; }"
    cl.Program(context, text).build().move(queue, (64,), None, small, np.int64(pair))  # expect: arg-size
