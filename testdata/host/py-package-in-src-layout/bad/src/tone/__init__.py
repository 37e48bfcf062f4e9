from .gpu import *
from .gpu.runner import launch as run


def __getattr__(name):
    if name == "lazy":
        return run
    raise AttributeError(name)
