// cli/exec/exec.h: `clcheck exec`: runs a program, and checks the calls and kernels of its processes.
#pragma once

#include "cli/options/options.h"

// Gives the program's exit status. If it could not be checked, `report` has a failure.
int exec_program(const Options *options, Report *report);
