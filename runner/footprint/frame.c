// runner/footprint/frame.c: the ranges of a function's variables, and the accesses that they lead to.
#include "runner/footprint/estimate.h"
#include <math.h>

// An access that may end further on than this says nothing about how long its buffer is.
static const double max_sure_bytes = 0x1p40, max_unsure_bytes = 0x1p24;

EstimateFrame estimate_new_frame(Estimator *estimator, const Function *function) {
    return (EstimateFrame){
        .estimator = estimator, .function = function, .now = g_new0(Range, function->variable_count + 1)};
}

Range *estimate_copy_state(const EstimateFrame *frame) {
    return frame->now ? g_memdup2(frame->now, (frame->function->variable_count + 1) * sizeof(Range)) : NULL;
}

void estimate_merge_state(const EstimateFrame *frame, Range **state, Range *other) {
    if (!*state) {
        *state = other;
        return;
    }
    for (unsigned i = 0; other && i < frame->function->variable_count; i++)
        (*state)[i] = range_join((*state)[i], other[i]);
    g_free(other);
}

Range *estimate_swap_state(Range **state, Range *other) {
    Range *old = *state;
    *state = other;
    return old;
}

Range *estimate_variable(const EstimateFrame *frame, const Expr *place) {
    if (place->kind != EXPR_VARIABLE || !frame->now)
        return NULL;
    const Variable *variable = place->variable;
    const bool is_own = variable->storage != STORAGE_STATIC && variable->space == SPACE_PRIVATE;
    return is_own && !variable->is_address_taken ? &frame->now[variable->index] : NULL;
}

void estimate_access(const EstimateFrame *frame, Range address, double size, unsigned kinds) {
    if (!address.buffer || !frame->now)
        return;
    Footprint *footprint = &frame->estimator->footprints[address.buffer->index];
    footprint->is_read |= (kinds & FOOTPRINT_READ) != 0;
    footprint->is_written |= (kinds & FOOTPRINT_WRITE) != 0;
    footprint->is_updated_atomically |= (kinds & FOOTPRINT_ATOMIC) != 0;
    const double end = address.high + size;
    if (end <= (range_is_point(address) ? max_sure_bytes : max_unsure_bytes))
        footprint->bytes = MAX(footprint->bytes, (uint64_t)fmax(end, 0));
    else
        footprint->is_unbounded = true;
}

void estimate_escape(const EstimateFrame *frame, Range value) {
    estimate_access(frame, value, INFINITY, FOOTPRINT_READ | FOOTPRINT_WRITE);
}
