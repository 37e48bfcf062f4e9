import numpy as np

from .. import gpu
from ..gpu.runner import launch


def twice(buffer):
    launch("tone_up", (64,), buffer, np.float32(2))
    gpu.runner.launch("tone_up", (64,), buffer, np.float32(2))
