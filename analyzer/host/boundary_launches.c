#include "analyzer/host/boundary_launches.h"

#include "analyzer/ir/eval.h"

#include <string.h>

typedef struct {
    uint64_t rank;
    HostLaunch *launch; // NULL until the example is outdone.
} BoundaryLaunch;

typedef struct {
    unsigned param;
    const Type *type;
    BoundaryLaunch lowest, highest;
} IntegerRange;

struct BoundaryLaunches {
    Arena *arena;
    LaunchedKernel *entry;
    const HostLaunch *example;
    IntegerRange *integers;
    unsigned count;
};

// Orders signed and unsigned values alike.
static uint64_t rank_of(const Type *type, const uint8_t *bytes) {
    return scalar_load(type, bytes).u ^ (uint64_t)type->is_signed << 63;
}

BoundaryLaunches *boundary_launches_new(Arena *arena, LaunchedKernel *entry, const HostLaunch *example) {
    BoundaryLaunches *boundaries = ARENA_NEW(arena, BoundaryLaunches);
    *boundaries = (BoundaryLaunches){arena, entry, example,
                                     ARENA_ARRAY(arena, IntegerRange, example->facts.arg_count), 0};
    for (unsigned i = 0; i < example->facts.arg_count; i++) {
        const Type *type = entry->kernel->variables[i]->type;
        if (!type_is_integer(type) || !example->facts.args[i].value)
            continue;
        const BoundaryLaunch first = {rank_of(type, example->facts.args[i].value), NULL};
        boundaries->integers[boundaries->count++] = (IntegerRange){i, type, first, first};
    }
    return boundaries;
}

static HostLaunch *add_copy(const BoundaryLaunches *boundaries) {
    HostLaunch *copy = arena_copy(boundaries->arena, boundaries->example, 1, sizeof *copy);
    Launch *facts = &copy->facts;
    facts->args = arena_copy(boundaries->arena, facts->args, facts->arg_count, sizeof *facts->args);
    for (LaunchArg *arg = facts->args; arg < facts->args + facts->arg_count; arg++)
        arg->value = arg->value ? arena_copy(boundaries->arena, arg->value, 1, arg->size) : NULL;
    g_ptr_array_add(boundaries->entry->launches, copy);
    return copy;
}

static void set_boundary(const BoundaryLaunches *boundaries, BoundaryLaunch *boundary, uint64_t rank,
                         const KernelArg *args, const CallSite *site) {
    boundary->rank = rank;
    if (!boundary->launch)
        boundary->launch = add_copy(boundaries);
    boundary->launch->site = site;
    const Launch *facts = &boundary->launch->facts;
    for (unsigned i = 0; i < facts->arg_count; i++)
        if (facts->args[i].value)
            memcpy((uint8_t *)facts->args[i].value, args[i].bytes, facts->args[i].size);
}

void boundary_launches_see(BoundaryLaunches *boundaries, const KernelObject *kernel, const CallSite *site) {
    const KernelArg *args = (const KernelArg *)(void *)kernel->args->data;
    for (IntegerRange *tracked = boundaries->integers; tracked < boundaries->integers + boundaries->count;
         tracked++) {
        const uint64_t rank = rank_of(tracked->type, args[tracked->param].bytes);
        if (rank < tracked->lowest.rank)
            set_boundary(boundaries, &tracked->lowest, rank, args, site);
        else if (rank > tracked->highest.rank)
            set_boundary(boundaries, &tracked->highest, rank, args, site);
    }
}
