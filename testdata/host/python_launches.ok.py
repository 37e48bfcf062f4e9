# The style of a sample: every device in turn, a decorator, and a program that is built one way or another.
import functools
import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void fill(global float *x, int n) { if (get_global_id(0) < n) x[get_global_id(0)] = n; }
kernel void paint(global float4 *x, float4 colour) { x[get_global_id(0)] = colour; }
"""


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        print(function.__name__)
        return function(*args, **kwargs)

    return wrapper


@logged
def fill(program, queue, data, n):
    program.fill(queue, (n,), None, data, np.int32(n))


for device in cl.get_platforms()[0].get_devices():
    ctx = cl.Context([device])
    queue = cl.CommandQueue(ctx)
    data = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 256)
    program = cl.Program(ctx, SOURCE).build()
    fill(program, queue, data, n=64)
    program.paint(queue, (16,), None, data, np.array([1, 2, 3, 4], np.float32))
    program.fill(queue, (64,), (8,), data, np.int32(64))
    program.fill(queue, (64,), None, data, np.int32(64))
    cl.enqueue_copy(queue, np.empty(64, np.float32), data)
    try:
        program.fill_faster
    except AttributeError:
        pass

    if sys.argv[1:]:
        either = cl.Program(ctx, SOURCE).build("-cl-fast-relaxed-math")
    else:
        either = cl.Program(ctx, SOURCE).build()
    either.fill(queue, (64,), None, data, np.int32(64))
