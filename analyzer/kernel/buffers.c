#include "analyzer/kernel/buffers.h"

#include "analyzer/kernel/witness/trials.h"

// Whether the host's facts settle a value with these marks. Data that all work-items share is a setting.
static bool is_settled(Marks marks) {
    const bool is_setting = (marks & (MARK_DATA | MARK_OWN_DATA)) == MARK_DATA;
    return !marks_arguments(marks) && !is_setting && !(marks & (MARK_UNSET | MARK_RACY));
}

static bool is_sure_overrun(const Reach *reach, uint64_t size) {
    return size && reach->furthest.expr && reach->offset + reach->size > size && is_settled(reach->marks);
}

static bool has_global_size(const LaunchConstraints *constraints) {
    for (unsigned d = 0; d < constraints->dimensions; d++)
        if (!constraints->group_count[d] && !constraints->given->global_size[d])
            return false;
    return true;
}

static const Run *run_at(const Trials *trials, unsigned index) {
    return trials_attempt(trials, index)->run;
}

// An overrun must show at each local size that was tried, since the driver may choose any.
static const BufferOverrun *find_overrun(Arena *arena, const Trials *trials, unsigned param) {
    const Launch *given = trials->constraints->given;
    if (!given || param >= given->arg_count || !has_global_size(trials->constraints))
        return NULL;
    for (unsigned i = 0; i < trials->attempts->len; i++)
        if (!is_sure_overrun(&run_at(trials, i)->reaches[param], given->args[param].size))
            return NULL;
    const Reach *reach = &run_at(trials, 0)->reaches[param];
    const BufferOverrun overrun = {reach->furthest, reach->offset, reach->size};
    return arena_copy(arena, &overrun, 1, sizeof overrun);
}

const BufferUse *kernel_buffer_uses(Arena *arena, const Function *kernel, const Launch *given) {
    BufferUse *uses = ARENA_ARRAY(arena, BufferUse, kernel->param_count);
    if (kernel->has_errors)
        return uses;
    Trials *trials =
        trials_new(arena, launch_constraints_infer(arena, kernel, given), (Watch){.buffers = true});
    trials_sample(trials);
    for (unsigned i = 0; i < kernel->param_count && trials->attempts->len; i++) {
        const Reach *reach = &run_at(trials, 0)->reaches[i];
        uses[i] = (BufferUse){reach->read.expr ? &reach->read : NULL,
                              reach->write.expr ? &reach->write : NULL, find_overrun(arena, trials, i)};
    }
    return uses;
}
