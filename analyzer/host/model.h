// analyzer/host/model.h: the OpenCL objects of one program, as the events so far have left them.
// Events are all that change it, and it keeps none: its size follows the number of live objects and of
// distinct builds, not the number of calls.
#pragma once

#include "analyzer/host/builds.h"
#include "analyzer/host/event.h"

typedef struct HostModel HostModel;

typedef enum { ARG_UNSET, ARG_SET, ARG_UNCERTAIN } ArgState;

enum { MAX_ARG_BYTES = 16 };

// Beyond `state`, it is filled in only for ARG_SET.
typedef struct {
    ArgState state;
    const CallSite *site;
    uint64_t size; // 0 if not known.
    Handle object; // The memory object or sampler, if it is known to be one.
    bool has_bytes;
    uint8_t bytes[MAX_ARG_BYTES];
} KernelArg;

typedef struct {
    TextBuilder source; // It has a hole wherever it is not known.
    GPtrArray *builds;  // Of Build: it is one of these. None if it is not known to be built from source.
} ProgramObject;

typedef struct {
    char *name;            // NULL if not known.
    GPtrArray *signatures; // Of Signature: it is one of these. None if that is not known.
    GArray *args;          // Of KernelArg, by index. Those past the end are unset.
} KernelObject;

typedef struct {
    uint64_t size; // 0 if not known.
    uint64_t flags;
    bool has_flags;
} MemObject;

typedef struct {
    ObjectKind kind;
    Handle handle;
    const CallSite *created_at;
    unsigned references; // The host's own. At 0 the object is remembered for a while, as released.
    bool has_escaped;    // Calls on it may have been missed, so only what it was made with can be trusted.
    bool count_is_open;  // It was retained or released under a condition that is not known.
    union {
        ProgramObject program;
        KernelObject kernel;
        MemObject mem;
    };
} HostObject;

// Sees each event with the model as it was just before.
typedef void (*HostWatcher)(const HostModel *model, const ApiEvent *event, void *data);

// The model ends with the arena. `options` must last as long.
HostModel *host_model_new(Arena *arena, const HostOptions *options);
void host_model_watch(HostModel *model, HostWatcher watcher, void *data);
void host_model_apply(HostModel *model, const ApiEvent *event);

const HostOptions *host_model_options(const HostModel *model);
// Of Build: each source that the host has built, once for each set of options.
const GPtrArray *host_model_builds(const HostModel *model);
// NULL unless `handle` is known, and is of that kind.
const HostObject *host_model_object(const HostModel *model, Handle handle, ObjectKind kind);
// Live objects, and the released ones that are still remembered.
unsigned host_model_object_count(const HostModel *model);
