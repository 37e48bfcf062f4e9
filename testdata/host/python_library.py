# A library: nothing here calls its methods, so they may be called in any order.
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from elsewhere import configure

SOURCE = """
kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }
kernel void shift(global float4 *x, float4 by, int n) { if (get_global_id(0) < n) x[get_global_id(0)] += by; }
"""


class Field:
    def __init__(self, ctx):
        self.ctx = ctx
        self.queue = cl.CommandQueue(ctx)
        self.data = None
        self.count = 0

    def load(self):
        self.program = cl.Program(self.ctx, SOURCE).build(["-cl-mad-enable", "-DUNUSED=%d" % 1])
        self.kernel = self.program.scale

    def run(self):
        cl.enqueue_nd_range_kernel(self.queue, self.kernel, (self.count,), None)

    def prepare(self, values, by):
        self.count = len(values)
        self.data = cl_array.to_device(self.queue, values)
        self.kernel.set_arg(0, self.data.data)
        self.kernel.set_arg(2, np.float32(by))  # expect: arg-index

    def shift(self, n):
        points = cl_array.zeros(self.queue, n, cl.cltypes.float4)
        by = cl.cltypes.make_float2(1, 2)
        self.program.shift(self.queue, (n,), None, points.data, by, np.int32(n))  # expect: arg-size

    def scale_copy(self):
        values = cl_array.zeros(self.queue, 8, np.float32)
        self.program.scale(self.queue, (8,), None, values, np.float32(2))  # expect: arg-kind

    def scale_configured(self, buffer):
        kernel = self.program.scale
        configure(kernel)
        kernel(self.queue, (8,), None, buffer, 2.0)
