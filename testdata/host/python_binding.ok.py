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

cl.enqueue_copy(queue, small, large, byte_count=256)
cl.enqueue_copy(queue, table, columns.data)
cl.enqueue_copy(queue, small, table[2:4])
cl.enqueue_copy(queue, table[3, 2:5], cl.Buffer(context, cl.mem_flags.READ_WRITE, 256))
cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=table[::-1].copy())
cl.enqueue_fill(queue, small, np.float32(0), 256, offset=0)
program.fill(queue, (2,), (16,), small, g_times_l=True, global_offset=(2,))
program.fill(queue, (0,), (0,), large, allow_empty_ndrange=True)
cl.enqueue_copy(queue, small, np.zeros((8, 8), np.float32, order="F")[:, 0])


def bind(kernel):
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 256)
    kernel.set_args(buffer)
    return buffer


fill = program.fill
kept = bind(fill)
cl.enqueue_nd_range_kernel(queue, fill, (64,), None)


def move(pair):
    text = "kernel void move(global float *x, int4 to) { x[get_global_id(0)] = to.x; }"
    cl.Program(context, text).build().move(queue, (64,), None, small, np.int32(pair))
