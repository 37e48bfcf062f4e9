// analyzer/kernel/witness/machine/lineage.h: which slots of a local array each value of one group is made
// from. It knows no shape of tree and no operation: whatever joins or compares two values combines their
// slots.
#pragma once

#include "analyzer/kernel/witness/machine/machine.h"

typedef struct Pool Pool;

typedef struct Rival Rival;
// What combines two strands: a built-in, or one of the binary operators.
typedef unsigned Operation;
enum { BY_BUILTIN };
#define BY_OPERATOR(op) ((Operation)(op) + 1)

struct Rival {
    Strand *strand;
    const Rival *next;
};

// A slot as it was first filled, a function of one strand, or the combination of two.
struct Strand {
    Pool *pool;
    Strand *inputs[2];
    const Rival *rivals;  // What it was compared with. Whichever is kept speaks for both.
    Operation operation;  // Of a combination.
    bool is_private_copy; // Of a slot: the value that its work-item stored, and still holds.

    // Of a slot.
    const Site *site;
    const Item *item;
    int64_t offset;

    bool is_result, is_reached;
    uint32_t paths;
};

// The strands of one local array.
struct Pool {
    const Object *object;
    GPtrArray *strands;         // Of Strand: inputs come before their uses.
    GPtrArray *slots, *results; // Likewise. A result is what is used other than by combining it.
    GPtrArray *steps;           // Of Site: the reads that combinations follow, in order.
    Action first_step;
    const Item *first_combiner;
    bool is_shared_work; // Several work-items combine.
    bool feeds_back;     // A combination is stored in the array.
    bool is_irregular;   // Data decides what is combined, or the slots leave in a way that is not followed.
};

struct Lineage {
    GPtrArray *pools;      // Of Pool.
    GHashTable *memory;    // Finds the strand at an address.
    const Site *last_read; // Of local memory.
};

Lineage *lineage_new(Arena *arena);
// `in` has just been executed in `frame`.
void lineage_follow(Machine *m, Frame *frame, const Instruction *in);

// reductions.c: once the group has ended, makes incidents of the slots that its trees drop or repeat.
void reductions_judge(Machine *m);

static inline bool strand_is_slot(const Strand *strand) {
    return !strand->inputs[0];
}
