// analyzer/ir/operands.h: what the operands of some built-ins and statements mean, for all who follow the IR.
#pragma once

#include "analyzer/ir/builtins.h"

// Whether the last argument of `call`, an atomic, is its memory scope. With none, that is the device.
bool atomic_names_scope(const Expr *call);

// Whether `call` is an atomic, a fence or a barrier that plainly names `memory_scope_sub_group`.
bool has_sub_group_scope(const Expr *call);

// How many elements one step of its offset moves a `vload` or `vstore` of that many lanes.
unsigned vector_transfer_step(const Builtin *builtin, unsigned lanes);

// Whether one of the arm's cases is `value`, which is of `type`.
bool switch_arm_takes(const SwitchArm *arm, const Type *type, Scalar value);

// The first of the arguments, up to the last, that all who make `call` together must agree on: a barrier's
// flags and scope, a broadcast's id, or a rotation's distance. Their count if there are none.
unsigned first_uniform_argument(const Expr *call);

// The memory that a barrier with these FENCE_ flags orders in `kernel`. An image that is only written is
// global memory too.
uint64_t barrier_fences(const Function *kernel, uint64_t flags);
