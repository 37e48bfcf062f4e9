from importlib import resources

import pyopencl as cl

__all__ = ["launch"]
_state = None
_kernels = {}


class State:
    def __init__(self):
        self.context = cl.create_some_context()
        self.queue = cl.CommandQueue(self.context)


def state():
    global _state
    if _state is None:
        _state = State()
    return _state


def launch(name, items, *arguments):
    if name not in _kernels:
        text = resources.files(__package__).joinpath("tone.cl").read_text()
        _kernels[name] = getattr(cl.Program(state().context, text).build(), name)
    _kernels[name](state().queue, items, None, *arguments)
