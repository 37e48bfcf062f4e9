// analyzer/kernel/witness/machine/machine.h: the state of a run, shared by the files that carry it out.
#pragma once

#include "analyzer/ir/builtins.h"
#include "analyzer/kernel/witness/machine/pages.h"
#include "analyzer/kernel/witness/machine/run.h"
#include "analyzer/kernel/witness/machine/trail.h"

// In the order of their FENCE_ flags.
enum { FENCED_SPACE_LOCAL, FENCED_SPACE_GLOBAL, FENCED_SPACE_IMAGE, FENCED_SPACES };

typedef struct Lineage Lineage;
typedef struct Strand Strand;

typedef struct Frame Frame;
struct Frame {
    const Instruction *code, *next;
    const Trail *entry; // The call that made it.
    Cell *cells;
    Strand **strands; // Beside each cell, if reductions are watched; see lineage.h.
    unsigned capacity;
    Frame *caller, *callee; // A frame is kept for the next call from the same depth.
};

// A branch that a work-item took since it last waited.
typedef struct Decision Decision;
struct Decision {
    Trail trail;
    uint32_t outcome;
    Marks condition;
    const Decision *earlier;
};

typedef enum {
    ITEM_READY,
    ITEM_WAITS_FOR_GROUP,
    ITEM_WAITS_FOR_SUB_GROUP,
    ITEM_ENDED,
    ITEM_ABANDONED
} ItemState;

// Fences, or barriers, that were passed. Each points to the one before.
typedef struct Passage Passage;
struct Passage {
    Trail trail;
    uint32_t count;
    const Passage *earlier;
};

typedef struct {
    uint32_t serial; // Counts from 1.
    const Passage *barrier;
    uint32_t epochs[FENCED_SPACES]; // Barriers that ordered each space.
    uint64_t last_atomic;           // The step of its latest atomic store.
} Group;

typedef struct {
    WorkItem ids;
    uint32_t serial; // In the run, from 1.
    uint32_t linear_id, sub_group;
    Group *group;

    ItemState state;
    Frame *frame;
    const Trail *trail;
    const Decision *decision;
    const Passage *fence;               // Since the last barrier.
    uint32_t sub_epochs[FENCED_SPACES]; // Sub-group barriers that ordered each space.
    uint64_t visited[16];               // A bit for each site.
    uint64_t last_atomic;
    Marks tests;        // Of all that it has branched on.
    Marks settings;     // Of those tests that involve no id and end no loop.
    uint32_t data_loop; // The trail's depth in the outermost loop that data may end, or 0.
    bool is_astray;     // It went where no real input would send it, such as past every arm of a switch.
    const Site *failed_match; // Its latest test, if that asked whether an input equals something, and failed.
    bool is_copier;           // It stands for the whole group in an asynchronous copy.
    bool has_acquired;        // It has branched on the result of an atomic.
} Item;

// What the run has done with one local or private variable.
typedef struct {
    Marks addresses;
    bool is_scattered_to; // At indices from data, which may well be meant to cover it.
    uint32_t last_writer; // The serial of a group.
} ArrayUse;

typedef struct {
    Arena *arena; // Ends with the run.
    Program *program;
    Run *run;
    Goal goal;
    Pages *pages;
    uint32_t group_size, sub_group_size;
    uint64_t *reach;       // By parameter: how many bytes of its buffer are in use.
    Item *item;            // The one that is running.
    GHashTable *conflicts; // Finds a Conflict of the run by its sites, array and kind.
    bool has_raced;        // The access that is being recorded is in a harmful conflict.
    GArray *unset_reads;   // Of UnsetRead, in this group.
    GArray *array_uses;    // Of ArrayUse, by object.
    GArray *copies;        // Those of this group that are pending; see copies.c.
    Lineage *lineage;      // NULL unless this group's reductions are followed.
} Machine;

typedef struct {
    const Site *site;
    Address address;
} UnsetRead;

// One access, as the instruction that makes it knows it.
typedef struct {
    const Site *site; // NULL for one that the source does not show.
    Cell address;
    uint64_t size;
    ActionKind kind;
    Cell value;           // A digest of what is read or stored.
    bool is_group_scoped; // An atomic that other groups need not see as one.
    bool is_update;       // The read of an atomic update, which shows in the shadow as its store.
    bool is_exchange;     // A compare-and-swap.
} Touch;

// run.c: if the run has shown what was asked of it, it is marked as interrupted.
bool machine_meets_goal(const Machine *m);

// execute.c
void item_start(Machine *m, Item *item);
// Runs `m->item` until it waits or ends. When the run has made `last_step` steps, it is abandoned.
void item_resume(Machine *m, uint64_t last_step);

// access.c
// Notes that `m->item` has come to `site`, and says whether it had been there before.
bool machine_cover(Machine *m, const Site *site);
Coverage *machine_coverage(Machine *m, const Site *site);
Spread items_spread(const WorkItem *a, const WorkItem *b);
// Each of these accesses `touch.size / type->size` lanes, checks the bounds, and updates the shadow.
void machine_load(Machine *m, Touch touch, const Type *type, Cell *cells);
void machine_store(Machine *m, Touch touch, const Type *type, const Cell *cells);
void machine_copy(Machine *m, const Site *site, Cell to, Cell from, const Type *type);
// `count` steps of `size` bytes on from `base`. A pointer never wanders into another object.
Cell pointer_advance(Cell base, Cell count, int64_t size);

// incidents.c
Action machine_action(const Machine *m, const Site *site, ActionKind kind);
// The incident of that kind at `touch`'s site, made on first use. NULL if the run has too many.
Incident *incident_at(Machine *m, FaultKind kind, const Variable *variable, const Touch *touch);
void note_overrun(Machine *m, const Object *object, const Touch *touch);
ArrayUse *array_use(Machine *m, Address address);
// The marks of a value that `touch` reads from blank memory. `object` is NULL for a variable in cells.
Marks note_blank_read(Machine *m, const Object *object, const Touch *touch);
// A value with `marks` decides a result at `site`.
void note_effect(Machine *m, const Site *site, Marks marks);
// What a test means for the incidents that may follow. `is_taken` says whether it chose an arm.
void note_test(Machine *m, const Site *site, Marks condition, bool is_taken);
// What an operation leaves of its operands' marks: it may bound data, or discard an unset value.
Marks marks_after_binary(BinaryOp op, const Type *type, Cell lhs, Cell rhs);
Marks marks_after_builtin(const Expr *call, const Cell *args, unsigned count);

// copies.c: asynchronous copies, for a group whose work-items all wait at the call.
void copies_start(Machine *m, Item *const *items, const Instruction *in);
void copies_wait(Machine *m, Item *item, const Instruction *in);
// Returns whether `touch` meets a pending copy.
bool copies_check(Machine *m, const Object *object, const Touch *touch);
// Forgets the group's copies. If it ran to its end, they were never waited for.
void copies_finish(Machine *m, bool has_ended);

// shadow.c: records an access of `m->item` to shared memory, and the conflicts that it completes.
// Returns whether one of them does harm.
bool shadow_touch(Machine *m, const Object *object, const Touch *touch);

// builtin_call.c
void builtin_execute(Machine *m, const Instruction *in);
// collective.c
// Applies the operation of an atomic or a collective function.
Cell combine_cells(BuiltinOp op, const Type *type, Cell a, Cell b);
// Completes the call at which all of `items` wait.
void collective_complete(Machine *m, Item *const *items, unsigned count);

static inline Cell *call_argument(const Item *item, const Instruction *call, unsigned index) {
    return &item->frame->cells[call->list.items[index]];
}

static inline const Passage *passage_after(Arena *arena, const Passage *earlier, Trail trail) {
    const Passage passage = {trail, earlier ? earlier->count + 1 : 1, earlier};
    return arena_copy(arena, &passage, 1, sizeof passage);
}
