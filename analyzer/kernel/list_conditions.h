// analyzer/kernel/list_conditions.h: the `distinct` and `sorted` facts under which a kernel is proved.
#pragma once

#include "analyzer/kernel/prove.h"

// `proofs` are those of `constraints`, and leave a query open. Gives the proofs that hold once some of the
// lists that the kernel reads are distinct or sorted, with all that they need as their `condition`; or NULL.
const Proofs *prove_with_lists(Arena *arena, const LaunchConstraints *constraints, const Proofs *proofs);
