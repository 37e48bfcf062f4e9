// runner/live/stacks.h: turns the return addresses of a recorded call into call sites.
// With debug information, a site is a place in the user's source. Without, it is a module, with no line.
#pragma once

#include "analyzer/host/event.h"

typedef struct Stacks Stacks;

// The sites last as long as the arena.
Stacks *stacks_new(Arena *arena);
// A file is loaded at these addresses, in place of whatever was there.
void stacks_add_module(Stacks *stacks, const char *path, uint64_t start, uint64_t end, uint64_t bias);
// The same stack and callee give the same site.
const CallSite *stacks_site(Stacks *stacks, const char *callee, const uint64_t *frames, size_t count);
