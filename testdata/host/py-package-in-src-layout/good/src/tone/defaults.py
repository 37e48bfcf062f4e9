import numpy as np

REAL = np.float32
