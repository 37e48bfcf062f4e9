import sys

import numpy as np
import pyopencl as cl

ctx = cl.create_some_context()
queue = cl.CommandQueue(ctx)
flags = cl.mem_flags.READ_WRITE
rows, columns = int(sys.argv[1]), int(sys.argv[2])
cells = np.zeros((rows, columns), np.float32)

cl.enqueue_copy(queue, cl.Buffer(ctx, flags, cells.size), cells)  # expect: buffer-size
cl.enqueue_copy(queue, np.empty(rows), cl.Buffer(ctx, flags, 4 * rows))  # expect: buffer-size

cl.enqueue_copy(queue, cl.Buffer(ctx, flags, cells.nbytes), cells)
cl.enqueue_copy(queue, cl.Buffer(ctx, flags, 4 * columns * rows), cells)
cl.enqueue_copy(queue, cl.Buffer(ctx, flags, cells.nbytes // 2), cells[: rows // 2])
cl.enqueue_copy(queue, cl.Buffer(ctx, flags, cells.size), cells.astype(np.uint8))
cl.enqueue_copy(queue, cl.Buffer(ctx, flags, cells.nbytes), cells.view(np.float64))
