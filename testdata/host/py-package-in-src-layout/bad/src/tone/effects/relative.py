import numpy as np

from .. import gpu
from ..gpu.runner import launch


def twice(buffer):
    launch("tone_up", (64,), buffer, np.float64(2))  # expect: arg-size
    gpu.runner.launch("tone_up", (64,), buffer, np.float64(2))  # expect: arg-size
