// analyzer/frontend/python/python.h: Python into the IR, by way of CPython's own parser.
// The user's code is only parsed: nothing of it is imported or run. Python 2 is read too.
#pragma once

#include "analyzer/ir/unit.h"

// The unit's first function is `main`, and its second is the body of the module; see intrinsics.h.
enum { PYTHON_MODULE_BODY = 1 };

// One `python3` parses for all the calls with the same arena, and ends with it.
// NULL and an error if there is no `python3`, or the source has a syntax error.
Unit *python_compile(Arena *arena, const Source *source, GError **error);
