// analyzer/host/interp/memory.h: the host's memory on the path being followed, and on those that wait.
// Copies of a state share what neither has written. Whatever cannot be known for sure is forgotten.
#pragma once

#include "analyzer/host/interp/value.h"

typedef struct Contents Contents;

// What each block holds on some set of paths. NULL stands for no path at all.
typedef struct {
    GPtrArray *contents; // Of Contents, by the block's id; NULL where the block does not exist.
    const Branch *branch;
    unsigned epoch; // It may write in place to the contents that have this epoch.
} State;

typedef struct {
    Arena *arena;
    Arena *lasting; // For what events refer to.
    State *state;   // The path being followed. With none, loads are unknown and stores do nothing.
    unsigned live_states;
    GPtrArray *states; // All of those.
    uint64_t steps;    // Work done, for the interpreter's budget.

    // Told of each handle that goes where it cannot be followed.
    void (*on_escape)(Handle handle, void *data);
    void *data;

    GArray *displaced;    // Of Handle: a copy of each has been overwritten, or has ended.
    Value last_character; // The text of the last character that was read from a file by itself.
    GPtrArray *exposed;   // Of Block.
    GArray *scratch;      // Of Cell.
    unsigned block_count, last_epoch, last_visit;
} Memory;

struct Contents {
    Cell *cells;
    unsigned count, capacity, epoch;
};

// state.c

State *state_new(Memory *memory);
State *state_copy(Memory *memory, State *state);
void state_free(Memory *memory, State *state);
// Consumes `other`, so that `*into` covers the paths of both. True if `*into` knows less than it did.
bool state_join(Memory *memory, State **into, State *other);
// As value_join, but it also joins structs, and exposes what either value led to if that is lost.
Value memory_join_values(Memory *memory, Value a, Value b);

// Makes `other` the current path, and gives the one that was.
static inline State *state_swap(Memory *memory, State *other) {
    State *current = memory->state;
    memory->state = other;
    return current;
}

static inline State *state_take(Memory *memory) {
    return state_swap(memory, NULL);
}

// Makes `state`, which may be NULL, go on from `parent` and forget what has happened since.
void state_rebranch(Memory *memory, State *state, const Branch *parent);
// Gives the waiting paths the blocks from `first_id` on, as the current one has them.
void state_share(Memory *memory, unsigned first_id);
// Whether any block on the current path holds `handle`.
bool state_holds(Memory *memory, Handle handle);
// Whoever comes after the current path may look at all the statuses that it holds.
void state_see_statuses(Memory *memory);

bool state_has(const State *state, const Block *block);
Cells state_cells(const State *state, const Block *block);
// `cells` is copied.
void state_set_cells(Memory *memory, State *state, unsigned block_id, Cells cells);

// memory.c

void memory_init(Memory *memory, Arena *arena, Arena *lasting);
Block *memory_new_block(Memory *memory, int64_t size);
// Brings a block into being with each byte unset, zero or unknown; and ends it.
void memory_open(Memory *memory, const Block *block, Value fill);
void memory_close(Memory *memory, const Block *block);

Value memory_load(Memory *memory, Value address, const Type *type);
void memory_store(Memory *memory, Value address, const Type *type, Value value);

// The same for `size` bytes. A read gives VALUE_CELLS. A write takes that, a run of text, zero or unknown.
Value memory_read(Memory *memory, Value address, int64_t size);
void memory_write(Memory *memory, Value address, int64_t size, Value value);

// Appends the string at `address`, or its first `limit` bytes. It ends in a hole if the rest is not known.
void memory_read_string(Memory *memory, Value address, int64_t limit, TextBuilder *builder);
// Writes `text` and its NUL.
void memory_write_string(Memory *memory, Value address, const Text *text);

// Code out of sight may now use `value`, and all that it leads to.
typedef enum { REACH_READS, REACH_WRITES_BEYOND, REACH_WRITES } Reach;
void memory_expose(Memory *memory, Value value, Reach reach);

// Adds `value`, which fills `size` bytes at `offset`, to an array of Cell.
void cells_append(GArray *cells, int64_t offset, int64_t size, Value value);
Cells cells_view(const GArray *cells);
// A copy that lasts.
Value cells_value(Memory *memory, const GArray *cells);
// The object of `type` that lies at `offset`.
Value cells_load(Memory *memory, Cells cells, int64_t offset, const Type *type);
