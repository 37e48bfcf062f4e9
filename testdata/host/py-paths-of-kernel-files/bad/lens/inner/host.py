import importlib.resources
import os
import pkgutil
import sys
from pathlib import Path

import numpy as np
import pkg_resources
import pyopencl as cl


def bundled(name):
    try:
        return os.path.join(sys._MEIPASS, os.path.basename(name))
    except AttributeError:
        return os.path.join(os.path.split(__file__)[0], name)


def warp(queue, text):
    return cl.Program(queue.context, text).build().warp


def use(queue, x):
    warp(queue, open(bundled("../cl/warp.cl")).read())(queue, (8,), None, x, np.float64(2))  # expect: arg-size
    path = Path(getattr(sys, "_MEIPASS", Path(__file__).parents[1]), "cl", "warp.cl")
    warp(queue, path.read_text())(queue, (8,), None, x, np.float64(2))  # expect: arg-size
    warp(queue, pkgutil.get_data("lens", "cl/warp.cl").decode())(queue, (8,), None, x, np.float64(2))  # expect: arg-size
    text = pkg_resources.resource_string(__name__, "../cl/warp.cl")
    warp(queue, text)(queue, (8,), None, x, np.float64(2))  # expect: arg-size
    with importlib.resources.as_file(importlib.resources.files("lens") / "cl" / "warp.cl") as real:
        warp(queue, open(real).read())(queue, (8,), None, x, np.float64(2))  # expect: arg-size
