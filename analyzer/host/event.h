// analyzer/host/event.h: one OpenCL call, as plain data, whether an interpreter foresaw it or a run made it.
// Call sites, types and the sources behind positions outlive the model. All else in an event is valid only
// while it is being applied.
#pragma once

#include "analyzer/host/api.h"
#include "analyzer/host/text.h"
#include "analyzer/ir/type.h"

// Any number but 0 that tells live objects apart. It may be used again after its object is gone.
typedef uint64_t Handle;

typedef struct CallSite CallSite;
struct CallSite {
    const char *callee;
    Loc loc;
    const Loc *macro;       // Where the call is written in a macro's body, or NULL.
    const CallSite *caller; // The call of the function that holds this one, or NULL.
};

// What a pointer into the host's memory leads to. A member that is zero is not known.
typedef struct {
    uint64_t address;     // Good for telling overlap, and nothing else.
    uint64_t available;   // Bytes from there to the end of the variable or allocation.
    const Type *type;     // What the host keeps there.
    ObjectKind holds;     // The kind of handle that it keeps there.
    Handle handle;        // That handle.
    const uint8_t *bytes; // For ROLE_VALUE: as many as ROLE_SIZE says.
} HostMemory;

typedef enum {
    OPERAND_UNKNOWN, // Also what a call that has no such parameter gives.
    OPERAND_NULL,    // A null pointer or handle.
    OPERAND_NUMBER,
    OPERAND_HANDLE,
    OPERAND_TEXT, // It may have holes.
    OPERAND_LIST,
    OPERAND_MEMORY,
} OperandKind;

typedef struct Operand Operand;
struct Operand {
    OperandKind kind;
    union {
        uint64_t number;
        Handle handle;
        const Text *text;
        HostMemory memory;
        struct {
            const Operand *items;
            unsigned count;
        } list;
    };
    // The call whose argument it was written as: the event's own, or one that helpers only passed it on from.
    // NULL means the event's own.
    const CallSite *written_in;
};

typedef struct ApiEvent {
    const ApiCall *call;
    const Operand *operands; // One for each of the call's parameters.
    Handle result;           // The object that it made, or a command's event; else 0.
    const CallSite *site;    // Never NULL.
    // False under a condition that is not known. Such a call may be wrong in itself, but whether it has been
    // made is open from then on.
    bool is_certain;
} ApiEvent;

// Where events go.
typedef struct {
    void (*take)(const ApiEvent *event, void *data);
    void *data;
} ApiSink;

// Never NULL.
const Operand *event_operand(const ApiEvent *event, Role role);
// False if it is not known.
bool event_number(const ApiEvent *event, Role role, uint64_t *number);
// 0 if it is null or not known.
Handle event_handle(const ApiEvent *event, Role role);
// The call in which the user wrote this operand.
const CallSite *event_site_of(const ApiEvent *event, Role role);

// Of two sites on one call stack, the one that is nearer to the entry point, or to the API call.
const CallSite *site_outer(const CallSite *a, const CallSite *b);
const CallSite *site_inner(const CallSite *a, const CallSite *b);
