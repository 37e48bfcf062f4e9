// analyzer/host/api.h: the one table of OpenCL's host calls: what each does, and what its parameters mean.
// Every language and binding is described in these terms, since all of them end in these calls.
#pragma once

#include <stddef.h>

typedef enum {
    OBJECT_NONE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_MEM, // A buffer, an image or a pipe.
    OBJECT_SAMPLER,
    OBJECT_EVENT,
} ObjectKind;

typedef enum {
    API_CREATE,
    API_RETAIN,
    API_RELEASE,
    API_BUILD,
    API_SET_ARG,
    API_SET_SVM_ARG,
    API_LAUNCH,
    API_READ,  // From a memory object to the host.
    API_WRITE, // From the host to a memory object.
    API_COPY,
    API_FILL,
    API_MAP,
    API_UNMAP,
    API_MARKER,
    API_BARRIER,
    API_FLUSH,
    API_FINISH,
    API_WAIT,
    API_QUERY,

    // These are not calls, but say what became of a static analysis.
    API_ESCAPE, // The subject went where it cannot be followed, so anything may be done to it unseen.
    API_OFFER,  // The ROLE_SOURCE went where it cannot be followed, and may be built there.
    API_RECALL, // The result is one of the ROLE_CHOICES, in a state that is not known.
} ApiAction;

typedef enum {
    ROLE_END,   // Past the last parameter.
    ROLE_OTHER, // Of no interest.

    // Handles.
    ROLE_SUBJECT, // What is retained, released, built, launched, queried, read, written or copied from.
    ROLE_PARENT,  // What an object is made from: a context, a kernel's program, a sub-buffer's buffer.
    ROLE_QUEUE,
    ROLE_TARGET, // What is copied to.

    // Numbers.
    ROLE_FLAGS, // Memory flags, map flags or a queue's properties.
    ROLE_INDEX,
    ROLE_SIZE,
    ROLE_OFFSET,
    ROLE_TARGET_OFFSET,
    ROLE_BLOCKING,
    ROLE_QUERY,
    ROLE_DIMENSIONS,
    ROLE_WAIT_COUNT,
    ROLE_SOURCE_COUNT,

    // Strings.
    ROLE_NAME,
    ROLE_OPTIONS,
    ROLE_SOURCE, // All of a program's strings, joined.

    // Lists.
    ROLE_SOURCE_LENGTHS,
    ROLE_GLOBAL_OFFSET,
    ROLE_GLOBAL_SIZE,
    ROLE_LOCAL_SIZE,
    ROLE_WAIT_LIST,
    ROLE_CHOICES,

    // The host's memory.
    ROLE_VALUE,    // A kernel argument's bytes.
    ROLE_HOST_IN,  // Read by the command.
    ROLE_HOST_OUT, // Written by the command or the query.
    ROLE_OUT,      // Some other result.
    ROLE_STATUS_OUT,
    ROLE_EVENT_OUT,
} Role;

enum { API_MAX_PARAMS = 14 };

typedef struct {
    const char *name;
    ApiAction action;
    ObjectKind makes; // What the call returns, if that is an object.
    Role params[API_MAX_PARAMS];
} ApiCall;

extern const ApiCall api_escape, api_offer, api_recall;

// NULL if the table has no such call.
const ApiCall *api_find(const char *name);
const ApiCall *api_all(size_t *count);

unsigned api_param_count(const ApiCall *call);
// The position of the parameter that has `role`, or -1.
int api_position(const ApiCall *call, Role role);
