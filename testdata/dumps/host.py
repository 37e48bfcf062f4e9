import sys

import numpy as np
import pyopencl as cl

SOURCE = "kernel void fill(global int *a, int v) { a[get_global_id(0)] = v; }"

data = np.zeros(128, dtype=np.int32)
context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, data.nbytes)
done = program.fill(queue, data.shape, (int(sys.argv[1]),), buffer, np.int32(7))
cl.enqueue_copy(queue, data, buffer, wait_for=[done])
print(data)
