import sys

import numpy as np
import tone.gpu.runner
from tone import lazy, run

REAL = np.float64
from tone.defaults import *

if len(sys.argv) > 1:
    run("tone_up", (64,), None, np.float32(2))
else:
    tone.launch("tone_up", (64,), None, np.float32(2))
tone.gpu.runner.launch("tone_up", (64,), None, REAL(2))
lazy("tone_up", (64,), None, REAL(2))
