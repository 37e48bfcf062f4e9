#include "cli/findings/retain.h"

void retain_items(GPtrArray *items, bool (*is_kept)(const void *item, void *data), void *data) {
    unsigned kept = 0;
    for (unsigned i = 0; i < items->len; i++)
        if (is_kept(items->pdata[i], data))
            items->pdata[kept++] = items->pdata[i];
    g_ptr_array_set_size(items, (int)kept);
}
