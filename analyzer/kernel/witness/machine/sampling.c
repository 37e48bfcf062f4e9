#include "analyzer/kernel/witness/machine/sampling.h"

#include <string.h>

bool sampling_takes_item(const Sampling *sampling, const uint64_t local_size[MAX_DIMENSIONS],
                         const WorkItem *item) {
    const bool takes_others = sampling->choice != TAKES_FOCUS_ONLY;
    const uint64_t size = local_size[0] * local_size[1] * local_size[2];
    if (sampling->choice == TAKES_WHOLE_GROUPS)
        return true;
    for (unsigned i = 0; i < sampling->focus_count; i++)
        if (memcmp(sampling->focus[i].local_id, item->local_id, sizeof item->local_id) == 0 &&
            (takes_others || memcmp(sampling->focus[i].group_id, item->group_id, sizeof item->group_id) == 0))
            return true;
    const uint32_t *id = item->local_id;
    const uint64_t linear = id[0] + local_size[0] * (id[1] + local_size[1] * id[2]);
    // The first one's neighbours in its row and column, and its partners in a halving and in a reversal.
    return takes_others &&
           (linear <= 1 || linear == local_size[0] || linear == size / 2 || linear == size - 1);
}
