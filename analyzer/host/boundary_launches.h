// analyzer/host/boundary_launches.h: boundary-value sampling. Of the many launches that differ only in their
// scalars, keeps those in which some integer is lowest or highest. A loop that overruns a buffer mostly does
// so in its first or last round.
#pragma once

#include "analyzer/host/launches.h"

typedef struct BoundaryLaunches BoundaryLaunches;

// Launches like `example` are added to those of `entry`, and overwritten there when they are outdone.
BoundaryLaunches *boundary_launches_new(Arena *arena, LaunchedKernel *entry, const HostLaunch *example);
// Takes in a launch of that shape, made at `site` with the arguments that `kernel` has now.
void boundary_launches_see(BoundaryLaunches *boundaries, const KernelObject *kernel, const CallSite *site);
