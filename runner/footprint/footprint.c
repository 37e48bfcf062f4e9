#include "runner/footprint/footprint.h"

#include "analyzer/ir/eval.h"
#include "runner/data/sizes.h"
#include "runner/footprint/estimate.h"

enum {
    MAX_TRACED_ITEMS = 1 << 24, // More would take longer than their launch.
    MIN_ITEM_STEPS = 8,         // What one access at a work-item's id costs.
};

static void estimate_work_item(Estimator *estimator, const Function *kernel) {
    EstimateFrame frame = estimate_new_frame(estimator, kernel);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        const uint8_t *value = estimator->launch->args[i].value;
        if (param->type->kind == TYPE_POINTER)
            frame.now[i] = (Range){0, 0, param};
        else if (value && type_is_number(param->type))
            frame.now[i] = range_of(param->type, scalar_load(param->type, value));
        else
            frame.now[i] = range_any(param->type);
        if (param->is_address_taken)
            estimate_escape(&frame, frame.now[i]);
    }
    estimator->steps_left--;
    estimate_run_frame(&frame);
}

const Footprint *footprints_measure(Arena *arena, const Function *kernel, const Launch *launch,
                                    int64_t *steps_left) {
    const uint64_t items = size_volume(launch->global_size);
    if (items > MAX_TRACED_ITEMS || (int64_t)items * MIN_ITEM_STEPS > *steps_left)
        return NULL;
    Estimator estimator = {.launch = launch,
                           .footprints = ARENA_ARRAY(arena, Footprint, kernel->param_count),
                           .steps_left = *steps_left};
    uint64_t *id = estimator.global_id;
    for (id[2] = 0; id[2] < launch->global_size[2] && estimator.steps_left > 0; id[2]++)
        for (id[1] = 0; id[1] < launch->global_size[1] && estimator.steps_left > 0; id[1]++)
            for (id[0] = 0; id[0] < launch->global_size[0] && estimator.steps_left > 0; id[0]++)
                estimate_work_item(&estimator, kernel);
    *steps_left = estimator.steps_left;
    return estimator.steps_left > 0 ? estimator.footprints : NULL;
}
