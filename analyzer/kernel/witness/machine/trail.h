// analyzer/kernel/witness/machine/trail.h: how far a work-item has come: the calls and the passes of loops
// that it is in. Trails of different work-items compare in the order of the program.
#pragma once

#include "analyzer/kernel/fault.h"
#include "analyzer/kernel/witness/code/program.h"

typedef struct Trail Trail;
struct Trail {
    const Trail *outer; // NULL in the kernel's own body.
    const Site *site;
    uint32_t pass, depth; // Passes count from 0, and depths from 1.
};

static inline uint32_t trail_depth(const Trail *trail) {
    return trail ? trail->depth : 0;
}

static inline Trail trail_at(const Trail *outer, const Site *site) {
    return (Trail){.outer = outer, .site = site, .depth = trail_depth(outer) + 1};
}

// The outermost steps at which two trails differ: two sites, or two passes of one loop.
typedef struct {
    int order; // Negative if the first trail is the earlier, and 0 if they are the same.
    const Trail *first, *second;
} Parting;

Parting trails_part(const Trail *first, const Trail *second);

// The action at the end of `trail`. It does not refer to the trail.
Action trail_action(Arena *arena, const Trail *trail, const WorkItem *item);
