// analyzer/host/interp/python/vocabulary.h: Python with NumPy and PyOpenCL, as the interpreter's vocabulary.
// It gives meaning to the calls of analyzer/ir/intrinsics.h.
#pragma once

#include "analyzer/host/interp/vocabulary.h"

extern const Vocabulary vocabulary_python;
