// runner/data/params.h: what a host must pass for a kernel's parameter.
#pragma once

#include "analyzer/ir/launch_spec.h"

// Whether it passes the parameter's own bytes, and not a buffer, an image or a sampler.
bool param_is_value(const Variable *param);
// Whether it points to global or constant memory.
bool param_is_buffer(const Variable *param);
bool param_is_local_pointer(const Variable *param);
// What a pointer parameter's length counts: bytes, where its type has no size.
const Type *param_element(const Variable *param);

// The `arg` of a parameter, or NULL.
const ArgSpec *kernel_arg_spec(const Function *kernel, const Variable *param);
