#include "analyzer/kernel/witness/code/argument_taints.h"

#include "analyzer/kernel/witness/code/slice.h"

static unsigned number_count(const Variable *param) {
    return type_is_number(type_lane(param->type)) ? type_lane_count(param->type) : 0;
}

const ArgumentTaints *argument_taints_new(Arena *arena, const Function *kernel) {
    ArgumentTaints *taints = ARENA_NEW(arena, ArgumentTaints);
    taints->lanes = arena_alloc(arena, kernel->param_count, sizeof *taints->lanes);
    taints->whole = ARENA_ARRAY(arena, Taint, kernel->param_count);
    unsigned total = 0;
    for (unsigned i = 0; i < kernel->param_count; i++)
        total += number_count(kernel->variables[i]);
    g_autoptr(Arena) scratch = arena_new();
    const Slice *slice = total > ARGUMENT_BITS ? slice_kernel(scratch, kernel, (SliceCriterion){0}) : NULL;

    unsigned next = 0;
    for (unsigned turn = 0; turn < 2; turn++)
        for (unsigned i = 0; i < kernel->param_count; i++) {
            const bool steers = slice_needs_variable(slice, kernel->variables[i]);
            for (unsigned lane = 0; steers == (turn == 0) && lane < number_count(kernel->variables[i]);
                 lane++) {
                const Taint bit = argument_bit(MIN(next, ARGUMENT_BITS - 1));
                taints->whole[i] |= taints->lanes[i][lane] = bit;
                taints->ambiguous |= steers && total > ARGUMENT_BITS && next >= ARGUMENT_BITS - 1 ? bit : 0;
                next++;
            }
        }
    return taints;
}
