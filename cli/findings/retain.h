// cli/findings/retain.h: filters a list in one pass.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Keeps, in their order, the items for which `is_kept` holds. It sees each once, first to last.
void retain_items(GPtrArray *items, bool (*is_kept)(const void *item, void *data), void *data);
