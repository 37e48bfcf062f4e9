import numpy as np
from elsewhere import Program


def wrapped(image):
    program = Program("soften.cl")
    program.run_kernel("soften", image.shape, None, image.data, np.float32(2))
    # This wrapper converts what it is given.
    program.call_kernel("soften", image.shape, None, image, 2.0, 3)


def given(state, image):
    state.kernels.get_kernel("soften")(state.queue, (64,), None, image.data, np.float32(2))
    state.programs[0].soften(state.queue, state.global_size, state.local_size, image.data, np.float32(2))
    # A method with the kernel's name.
    state.filters.soften(state.queue, state.source, state.target, np.float64(2))
