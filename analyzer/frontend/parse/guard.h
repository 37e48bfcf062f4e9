// analyzer/frontend/parse/guard.h: keeps a run of clang from reading what would hang it or fill the memory.
// Clang opens whatever `#include`, `#embed` or `__has_include` names, be that a pipe, a device or a file of
// any size, and libclang has no hook for it. Macros can spell the name, so no search of the text would be
// sure. This file therefore stands in for the C library's `open`, which CMakeLists.txt exports to LLVM.
#pragma once

#include "analyzer/core/watchdog.h"

#include <glib.h>
#include <stdbool.h>

// Between these two, such a file cannot be opened, clang prints nothing, and the watchdog runs.
void guard_start(Watch watch);
// False if clang asked for such a file.
bool guard_stop(GError **error);
