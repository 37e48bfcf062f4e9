#include "analyzer/host/extremes.h"

#include "analyzer/ir/eval.h"

#include <string.h>

typedef struct {
    uint64_t rank;
    HostLaunch *launch; // NULL until the example is outdone.
} Extreme;

typedef struct {
    unsigned param;
    const Type *type;
    Extreme lowest, highest;
} Tracked;

struct Extremes {
    Arena *arena;
    LaunchedKernel *entry;
    const HostLaunch *example;
    Tracked *integers;
    unsigned count;
};

// Orders signed and unsigned values alike.
static uint64_t rank_of(const Type *type, const uint8_t *bytes) {
    return scalar_load(type, bytes).u ^ (uint64_t)type->is_signed << 63;
}

Extremes *extremes_new(Arena *arena, LaunchedKernel *entry, const HostLaunch *example) {
    Extremes *extremes = ARENA_NEW(arena, Extremes);
    *extremes = (Extremes){arena, entry, example, ARENA_ARRAY(arena, Tracked, example->facts.arg_count), 0};
    for (unsigned i = 0; i < example->facts.arg_count; i++) {
        const Type *type = entry->kernel->variables[i]->type;
        if (!type_is_integer(type) || !example->facts.args[i].value)
            continue;
        const Extreme first = {rank_of(type, example->facts.args[i].value), NULL};
        extremes->integers[extremes->count++] = (Tracked){i, type, first, first};
    }
    return extremes;
}

static HostLaunch *add_copy(const Extremes *extremes) {
    HostLaunch *copy = arena_copy(extremes->arena, extremes->example, 1, sizeof *copy);
    Launch *facts = &copy->facts;
    facts->args = arena_copy(extremes->arena, facts->args, facts->arg_count, sizeof *facts->args);
    for (LaunchArg *arg = facts->args; arg < facts->args + facts->arg_count; arg++)
        arg->value = arg->value ? arena_copy(extremes->arena, arg->value, 1, arg->size) : NULL;
    g_ptr_array_add(extremes->entry->launches, copy);
    return copy;
}

static void set_extreme(const Extremes *extremes, Extreme *extreme, uint64_t rank, const KernelArg *args,
                        const CallSite *site) {
    extreme->rank = rank;
    if (!extreme->launch)
        extreme->launch = add_copy(extremes);
    extreme->launch->site = site;
    const Launch *facts = &extreme->launch->facts;
    for (unsigned i = 0; i < facts->arg_count; i++)
        if (facts->args[i].value)
            memcpy((uint8_t *)facts->args[i].value, args[i].bytes, facts->args[i].size);
}

void extremes_see(Extremes *extremes, const KernelObject *kernel, const CallSite *site) {
    const KernelArg *args = (const KernelArg *)(void *)kernel->args->data;
    for (Tracked *tracked = extremes->integers; tracked < extremes->integers + extremes->count; tracked++) {
        const uint64_t rank = rank_of(tracked->type, args[tracked->param].bytes);
        if (rank < tracked->lowest.rank)
            set_extreme(extremes, &tracked->lowest, rank, args, site);
        else if (rank > tracked->highest.rank)
            set_extreme(extremes, &tracked->highest, rank, args, site);
    }
}
