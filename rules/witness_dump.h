// rules/witness_dump.h: `--dump=witnesses`. A finding's note gives only what bears on its fault. This is the
// whole witness, with every argument and all chosen data, so that another interpreter can run exactly it.
#pragma once

#include "analyzer/kernel/fault.h"

// `launch_text` is the launch as the finding's note has it.
void witness_dump(const Function *kernel, const Fault *fault, const char *rule, const char *launch_text);
