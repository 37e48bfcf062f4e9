import sys

import numpy as np
import pyopencl as cl

context = cl.create_some_context(False)
is_wide = "--wide" in sys.argv
if is_wide:
    program = cl.Program(context, open("double.cl").read())
else:
    program = cl.Program(context, open("single.cl").read())
kernel = program.build().gain
kernel.set_arg(2, np.int32(64))
if is_wide:
    kernel.set_arg(1, np.int64(2))
else:
    kernel.set_arg(1, np.float32(2))
