#include "analyzer/kernel/buffers.h"

#include "analyzer/kernel/witness/explorer.h"

// Whether the host's facts settle a value with this taint. Data that all work-items share is a setting.
static bool is_settled(Taint taint) {
    const bool is_setting = (taint & (TAINT_DATA | TAINT_OWN_DATA)) == TAINT_DATA;
    return !taint_arguments(taint) && !is_setting && !(taint & (TAINT_UNSET | TAINT_RACY));
}

static bool is_sure_overrun(const BufferReach *reach, uint64_t size) {
    return size && reach->furthest.expr && reach->offset + reach->size > size && is_settled(reach->taint);
}

static bool has_global_size(const LaunchConstraints *constraints) {
    for (unsigned d = 0; d < constraints->dimensions; d++)
        if ((!constraints->group_count[d] && !constraints->given->global_size[d]) ||
            constraints->given->is_offset_unknown[d])
            return false;
    return true;
}

static const Run *run_at(const Explorer *explorer, unsigned index) {
    return explorer_run_at(explorer, index)->run;
}

// An overrun must show at each local size that was tried, since the driver may choose any.
static const BufferOverrun *find_overrun(Arena *arena, const Explorer *explorer, unsigned param) {
    const Launch *given = explorer->constraints->given;
    if (!given || param >= given->arg_count || !has_global_size(explorer->constraints))
        return NULL;
    for (unsigned i = 0; i < explorer->runs->len; i++)
        if (!is_sure_overrun(&run_at(explorer, i)->reaches[param], given->args[param].size))
            return NULL;
    const BufferReach *reach = &run_at(explorer, 0)->reaches[param];
    const BufferOverrun overrun = {reach->furthest, reach->offset, reach->size};
    return arena_copy(arena, &overrun, 1, sizeof overrun);
}

// Each argument has an end of its own, so here none shares memory with another.
static const Launch *without_sharing(Arena *arena, const Launch *given) {
    if (!given)
        return NULL;
    Launch *launch = arena_copy(arena, given, 1, sizeof *given);
    launch->args = ARENA_ARRAY(arena, LaunchArg, given->arg_count);
    for (unsigned i = 0; i < given->arg_count; i++)
        launch->args[i] = (LaunchArg){.value = given->args[i].value, .size = given->args[i].size};
    return launch;
}

const BufferUse *kernel_buffer_uses(Arena *arena, const Function *kernel, const Launch *given) {
    BufferUse *uses = ARENA_ARRAY(arena, BufferUse, kernel->param_count);
    if (kernel->has_errors)
        return uses;
    Explorer *explorer =
        explorer_new(arena, launch_constraints_infer(arena, kernel, without_sharing(arena, given)),
                     (RunChecks){.buffers = true});
    explorer_sample(explorer);
    for (unsigned i = 0; i < kernel->param_count && explorer->runs->len; i++) {
        const BufferReach *reach = &run_at(explorer, 0)->reaches[i];
        uses[i] = (BufferUse){reach->read.expr ? &reach->read : NULL,
                              reach->write.expr ? &reach->write : NULL, find_overrun(arena, explorer, i)};
    }
    return uses;
}
