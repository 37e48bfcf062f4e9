// States: how they share the contents of blocks, and how they are copied and joined.
#include "analyzer/host/interp/memory.h"

#include <string.h>

enum { BLOCKS_PER_STEP = 64, MOVED_CELLS_PER_STEP = 32 };

struct BlockContents {
    Cell *cells;
    unsigned count, capacity, epoch;
};

static const Branch *branch_from(Memory *memory, const Branch *parent) {
    return branch_new(memory->lasting, parent);
}

static const Branch *common_ancestor(const Branch *a, const Branch *b) {
    while (a && b && a != b) {
        if (a->depth >= b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a == b ? a : NULL;
}

static State *adopt(Memory *memory, GPtrArray *contents, const Branch *parent) {
    State *state = g_new(State, 1);
    *state =
        (State){.contents = contents, .branch = branch_from(memory, parent), .epoch = ++memory->last_epoch};
    memory->live_states++;
    g_ptr_array_add(memory->states, state);
    return state;
}

State *state_new(Memory *memory) {
    return adopt(memory, g_ptr_array_new(), NULL);
}

State *state_copy(Memory *memory, State *state) {
    if (!state)
        return NULL;
    memory->steps += state->contents->len / BLOCKS_PER_STEP;
    state->epoch = ++memory->last_epoch;
    const Branch *fork = state->branch;
    state->branch = branch_from(memory, fork);
    return adopt(memory, g_ptr_array_copy(state->contents, NULL, NULL), fork);
}

void state_free(Memory *memory, State *state) {
    if (!state)
        return;
    memory->live_states--;
    g_ptr_array_remove_fast(memory->states, state);
    g_ptr_array_unref(state->contents);
    g_free(state);
}

static Cells cells_of(const BlockContents *contents) {
    return contents ? (Cells){.items = contents->cells, .count = contents->count} : (Cells){0};
}

bool state_has(const State *state, const Block *block) {
    return state && block->id < state->contents->len && state->contents->pdata[block->id];
}

Cells state_cells(const State *state, const Block *block) {
    return cells_of(state_has(state, block) ? state->contents->pdata[block->id] : NULL);
}

static void make_room(State *state, unsigned block_count) {
    if (state->contents->len < block_count)
        g_ptr_array_set_size(state->contents, (int)block_count);
}

static void move_cells(Cell *to, unsigned at, Cells from, unsigned first, unsigned end) {
    if (first < end && to + at != from.items + first)
        memmove(to + at, from.items + first, (end - first) * sizeof(Cell));
}

// Contents that this state may write to, with room for `count` cells. They are new if the old ones won't do.
static BlockContents *writable(Memory *memory, const State *state, BlockContents *old, unsigned count) {
    const bool is_own = old && old->epoch == state->epoch;
    if (is_own && old->capacity >= count)
        return old;
    const unsigned capacity = is_own ? 2 * count : count;
    BlockContents *contents = ARENA_NEW(memory->arena, BlockContents);
    *contents = (BlockContents){
        .cells = ARENA_ARRAY(memory->arena, Cell, capacity), .capacity = capacity, .epoch = state->epoch};
    memory->steps += capacity;
    memory->spent_bytes += capacity * sizeof(Cell);
    return contents;
}

void state_splice(Memory *memory, State *state, unsigned block_id, unsigned first, unsigned end,
                  Cells cells) {
    make_room(state, block_id + 1);
    const Cells old = cells_of(state->contents->pdata[block_id]);
    const unsigned count = first + cells.count + (old.count - end);
    BlockContents *contents = writable(memory, state, state->contents->pdata[block_id], count);
    move_cells(contents->cells, 0, old, 0, first);
    move_cells(contents->cells, first + cells.count, old, end, old.count);
    move_cells(contents->cells, first, cells, 0, cells.count);
    if (count != old.count)
        memory->steps += (old.count - end) / MOVED_CELLS_PER_STEP;
    contents->count = count;
    state->contents->pdata[block_id] = contents;
}

void state_set_cells(Memory *memory, State *state, unsigned block_id, Cells cells) {
    make_room(state, block_id + 1);
    state_splice(memory, state, block_id, 0, cells_of(state->contents->pdata[block_id]).count, cells);
}

void state_rebranch(Memory *memory, State *state, const Branch *parent) {
    if (state)
        state->branch = branch_from(memory, parent);
}

void state_share(Memory *memory, unsigned first_id) {
    const GPtrArray *contents = memory->state ? memory->state->contents : NULL;
    for (unsigned i = 0; contents && i < memory->states->len; i++) {
        State *state = memory->states->pdata[i];
        state->epoch = ++memory->last_epoch;
        make_room(state, contents->len);
        for (unsigned id = first_id; id < contents->len; id++)
            state->contents->pdata[id] = contents->pdata[id];
    }
}

bool state_holds(Memory *memory, Handle handle) {
    const GPtrArray *contents = memory->state->contents;
    memory->steps += contents->len / BLOCKS_PER_STEP;
    for (unsigned id = 0; id < contents->len; id++) {
        const Cells cells = cells_of(contents->pdata[id]);
        memory_count_read(memory, cells.count * sizeof(Value *));
        for (unsigned i = 0; i < cells.count; i++)
            if (cells.items[i].value.kind == VALUE_HANDLE && cells.items[i].value.handle == handle)
                return true;
    }
    return false;
}

void state_mark_statuses_checked(const State *state) {
    for (unsigned id = 0; state && id < state->contents->len; id++) {
        const Cells cells = cells_of(state->contents->pdata[id]);
        for (unsigned i = 0; i < cells.count; i++)
            status_mark_checked(cells.items[i].value.status);
    }
}

static int64_t cell_end(const Cell *cell) {
    return cell->offset + cell->size;
}

static void collect_lost(Cells before, Cells after, GArray *lost) {
    unsigned next = 0;
    for (const Cell *cell = before.items; cell != before.items + before.count; cell++) {
        if (cell->value.kind != VALUE_POINTER && cell->value.kind != VALUE_HANDLE && !cell->value.status)
            continue;
        while (next < after.count && after.items[next].offset < cell->offset)
            next++;
        if (next == after.count || after.items[next].offset != cell->offset ||
            after.items[next].value.kind != cell->value.kind)
            g_array_append_val(lost, cell->value);
    }
}

// The result is in the scratch array. The pointers and handles that it lacks are added to `lost`.
static Cells join_cells(Memory *memory, Cells a, Cells b, GArray *lost) {
    GArray *joined = g_array_set_size(memory->scratch, 0);
    memory->steps += (a.count + b.count) / 2;
    for (unsigned i = 0, j = 0; i < a.count && j < b.count;) {
        const Cell *left = &a.items[i];
        const Cell *right = &b.items[j];
        const int64_t begin = MAX(left->offset, right->offset);
        const int64_t end = MIN(cell_end(left), cell_end(right));
        if (begin < end)
            cells_append(joined, begin, end - begin,
                         value_join(cell_slice(left, begin, end).value, cell_slice(right, begin, end).value));
        i += cell_end(left) == end;
        j += cell_end(right) == end;
    }
    if (a.count > 0)
        collect_lost(a, cells_view(joined), lost);
    if (b.count > 0)
        collect_lost(b, cells_view(joined), lost);
    return cells_view(joined);
}

static bool cells_equal(Cells a, Cells b) {
    for (unsigned i = 0; i < a.count && a.count == b.count; i++)
        if (a.items[i].offset != b.items[i].offset || a.items[i].size != b.items[i].size ||
            !value_equal(a.items[i].value, b.items[i].value))
            return false;
    return a.count == b.count;
}

static void expose_lost(Memory *memory, State *state, const GArray *lost) {
    State *current = memory->state;
    memory->state = state;
    for (unsigned i = 0; i < lost->len; i++)
        memory_expose(memory, g_array_index(lost, Value, i), EXPOSED_TO_READS);
    memory->state = current;
}

bool state_join(Memory *memory, State **into, State *other) {
    if (!other || !*into) {
        *into = other ? other : *into;
        return other;
    }
    State *state = *into;
    g_autoptr(GArray) lost = g_array_new(FALSE, FALSE, sizeof(Value));
    bool has_changed = false;
    make_room(state, other->contents->len);
    memory->steps += other->contents->len / BLOCKS_PER_STEP;
    for (unsigned id = 0; id < other->contents->len; id++) {
        BlockContents *ours = state->contents->pdata[id];
        BlockContents *theirs = other->contents->pdata[id];
        if (!ours) {
            state->contents->pdata[id] = theirs; // Only the other paths can lead to this block.
        } else if (theirs && theirs != ours) {
            const Cells joined = join_cells(memory, cells_of(ours), cells_of(theirs), lost);
            if (!cells_equal(joined, cells_of(ours))) {
                state_set_cells(memory, state, id, joined);
                has_changed = true;
            }
        }
    }
    state->branch = branch_from(memory, common_ancestor(state->branch, other->branch));
    state_free(memory, other);
    expose_lost(memory, state, lost);
    return has_changed;
}

Value memory_join_values(Memory *memory, Value a, Value b) {
    g_autoptr(GArray) lost = g_array_new(FALSE, FALSE, sizeof(Value));
    Value joined = value_join(a, b);
    if (a.kind == VALUE_CELLS && b.kind == VALUE_CELLS) {
        join_cells(memory, a.cells, b.cells, lost);
        joined = cells_value(memory, memory->scratch);
    } else if (joined.kind == VALUE_UNKNOWN) {
        g_array_append_val(lost, a);
        g_array_append_val(lost, b);
    }
    expose_lost(memory, memory->state, lost);
    return joined;
}
