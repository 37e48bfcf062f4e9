// cli/builds/recorded_launch.h: one launch in a file of recorded builds, and its facts for the kernel as it
// is. An argument is recorded with its parameter's name and type, so that an edit loses only what no longer
// fits.
#pragma once

#include "analyzer/host/launches.h"

#include <jansson.h>

// The first key of each launch, which nothing else in the file has.
#define RECORDED_LAUNCH_KEY "global_size"

typedef struct {
    const char *name;
    const char *type; // `buffer`, `local` or `image`, or the layout of a value.
    uint64_t element_size;
    bool is_integer; // Its value is then `integer`, and not in `facts`.
    int64_t integer;
} RecordedArg;

typedef struct {
    Launch facts; // Its `args` are those that the kernel had then.
    const RecordedArg *args;
    CallSite site; // Its place in the file.
} RecordedLaunch;

// NULL if its sizes, or the places of its buffers, are not known.
json_t *recorded_launch_write(const Function *kernel, const Launch *launch);
// Gives what is wrong with `json`, which must outlive `launch`; or NULL.
const char *recorded_launch_read(Arena *arena, json_t *json, RecordedLaunch *launch);

HostLaunch *recorded_launch_fit(Arena *arena, const RecordedLaunch *launch, const Function *kernel);
