#include "analyzer/ir/unit.h"

const Function *unit_function_at(const Unit *unit, Loc loc) {
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        const Loc extent = function->extent;
        if (extent.source == loc.source && extent.begin <= loc.begin && loc.begin < extent.end)
            return function;
    }
    return NULL;
}
