// analyzer/host/host.h: follows a host program, and drives a model with the OpenCL calls that it makes.
#pragma once

#include "analyzer/host/model.h"

// Whether `source` or a header beside it may use OpenCL. It is quick, and errs towards yes.
bool host_may_use_opencl(const Source *source, Language language);

// Whoever watches `model` sees each call; see rules_watch_host.
void host_analyze(Arena *arena, const Unit *unit, HostModel *model);
