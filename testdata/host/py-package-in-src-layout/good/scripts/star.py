import numpy as np
from tone import *

launch("tone_up", (64,), None, np.float32(2))
