// analyzer/host/order.h: the happens-before order of commands, and which of them may still be running.
// It follows only the latest ORDER_WINDOW commands. Earlier ones count as complete, which can only silence.
#pragma once

#include "analyzer/host/object.h"

enum { ORDER_WINDOW = 64 };

// Memory that a command uses.
typedef struct {
    Handle object, root; // As in MemObject. Both are 0 for the host's memory.
    ByteRange span;      // Offsets in `root`, or addresses.
    bool writes;         // For a transfer.

    // For a kernel, which uses some unknown part of `span`, and perhaps none.
    const Function *kernel;
    unsigned param;
    bool is_shared; // The parameter is a pointer into shared virtual memory.
} CommandAccess;

// A set of commands, seen from a later one: bit 0 is the one just before it.
typedef uint64_t CommandSet;

typedef struct {
    uint64_t number; // Commands are numbered from 1.
    const ApiCall *call;
    ProgramPoint made;
    Handle queue;
    CommandSet after; // Those that end before it starts.
    bool is_gated;    // It waits for a user event, so the host decides when it starts.
    Handle gate;      // One such that it surely waits for, and that had not been set; or 0.
    uint64_t digest;  // Of a launch: equal for the same work; 0 if that is not known.
    bool has_offset;  // Of a launch: it may have a global offset.
    GArray *accesses; // Of CommandAccess.
} QueuedCommand;

typedef struct CommandOrder CommandOrder;

CommandOrder *order_new(Arena *arena);

// Starts the next command, behind those that its queue makes it wait for. It is not yet among the pending.
QueuedCommand *order_begin(CommandOrder *order, const ApiEvent *event, bool is_in_order);
// Makes that command wait for command `number`; for all that are on its own queue; or for all.
void order_put_after(CommandOrder *order, uint64_t number);
void order_put_after_queue(CommandOrder *order);
void order_put_after_all(CommandOrder *order);
void order_commit(CommandOrder *order);

// The host knows that these are complete, and so is all that they waited for.
void order_complete(CommandOrder *order, uint64_t number);
void order_complete_queue(CommandOrder *order, Handle queue);
// Those that are on the queue, or use the memory object.
void order_complete_users(CommandOrder *order, Handle object);
void order_complete_all(CommandOrder *order);

// The command that has begun.
const QueuedCommand *order_next(const CommandOrder *order);
// Command `number`, if it surely may still be running at `event`; else NULL.
const QueuedCommand *order_running(const CommandOrder *order, uint64_t number, const ApiEvent *event);
// Steps through the running commands that use the host's memory, latest first, from a `previous` of NULL.
// It gives NULL at the end.
const QueuedCommand *order_each_host_memory_user(const CommandOrder *order, const QueuedCommand *previous,
                                                 const ApiEvent *event);
// The same for all the running commands.
const QueuedCommand *order_each_running(const CommandOrder *order, const QueuedCommand *previous,
                                        const ApiEvent *event);
// The same for the running commands that the one that has begun does not wait for.
const QueuedCommand *order_each_unordered(const CommandOrder *order, const QueuedCommand *previous,
                                          const ApiEvent *event);
