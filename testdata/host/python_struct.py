import numpy as np
import pyopencl as cl

SOURCE = """
typedef struct { uchar kind; float mass; } Body;
kernel void grow(global Body *bodies, float by) { bodies[get_global_id(0)].mass += by; }
"""
body = np.dtype([("kind", np.uint8), ("mass", np.float32)])
bodies = np.zeros(32, body)
ctx = cl.create_some_context()
buffer = cl.Buffer(ctx, cl.mem_flags.COPY_HOST_PTR, hostbuf=bodies)
grow = cl.Program(ctx, SOURCE).build().grow
for index, value in enumerate([buffer, np.float32(2)]):
    grow.set_arg(index, value)  # expect: struct-layout
cl.enqueue_nd_range_kernel(cl.CommandQueue(ctx), grow, bodies.shape, None)
