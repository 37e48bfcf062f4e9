#include "batch.h"

kernel void total(global const Batch *batch, global long *sum) {
    if (get_global_id(0) < min(batch->count, 64u))
        atom_add(sum, batch->items[get_global_id(0)]);
}
