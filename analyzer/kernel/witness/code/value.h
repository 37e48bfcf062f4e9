// analyzer/kernel/witness/code/value.h: the values of a run: concrete numbers under dynamic taint tracking.
#pragma once

#include "analyzer/ir/ir.h"

// What a value was computed from. Taint passes through operators, memory, and branches on data.
typedef uint64_t Taint;

enum {
    TAINT_DATA = 1 << 0,     // Contents of a buffer or an image, which the run chose.
    TAINT_OWN_DATA = 1 << 1, // Data from a place that depends on an id, so not a setting shared by all.
    TAINT_UNSET = 1 << 2,    // A variable that nothing had written.
    TAINT_INEXACT = 1 << 3,  // A device may compute something else.
    TAINT_SHARED = 1 << 4,   // Local or global memory that the kernel itself wrote.
    TAINT_ATOMIC = 1 << 5,   // The result of an atomic, which depends on the order of work-items.
    TAINT_CURSOR = 1 << 6,   // A counter that walks on from a start given by data.
    TAINT_ITEM_ID = 1 << 7,
    TAINT_GROUP_ID = 1 << 8,
    TAINT_RACY = 1 << 9, // A read that raced. What goes wrong with such a value follows from that race.

    TAINT_ROTATED = 1 << 10, // An id and an argument, brought into range by a remainder or a mask.

    TAINT_IDS = TAINT_ITEM_ID | TAINT_GROUP_ID,
    // Another run of the same launch may have another value.
    TAINT_UNCERTAIN = TAINT_DATA | TAINT_UNSET | TAINT_INEXACT | TAINT_ATOMIC | TAINT_RACY,

    // The bits up to 31 stand for the arguments whose values the search chose.
    FIRST_ARGUMENT_BIT = 11,
    ARGUMENT_BITS = 32 - FIRST_ARGUMENT_BIT,
};

#define TAINT_UNDEF ((Taint)1 << 32) // The contents of an unset variable, until something reads them.
#define TAINT_UNBOUNDED                                                                                      \
    ((Taint)1 << 33) // Data whose range no mask, remainder or clamp of the kernel's has set.

#define TAINT_ADDRESS ((Taint)1 << 34) // Where a buffer lies. A host may pass it anywhere, or pass none.

// The top bits stand for the run's first memory candidates: the reads of unset memory that the value comes
// from.
enum { FIRST_UNSET_READ_BIT = 36, UNSET_READ_BITS = 64 - FIRST_UNSET_READ_BIT };
#define TAINT_UNSET_READS (~(Taint)0 << FIRST_UNSET_READ_BIT)

static inline Taint taint_of_argument(unsigned param) {
    return 1U << (FIRST_ARGUMENT_BIT + param % ARGUMENT_BITS);
}

static inline Taint taint_arguments(Taint taint) {
    return (uint32_t)taint >> FIRST_ARGUMENT_BIT << FIRST_ARGUMENT_BIT;
}

// One lane of a value. A struct or an array is held as the address of a private copy.
typedef struct {
    Scalar value;
    Taint taint;
} TaintedScalar;

// An object's number, then a signed offset into it. Object 0 is what null and stray pointers lead to.
typedef uint64_t Address;
enum { OFFSET_BITS = 44 };

static inline Address address_of_object(unsigned object) {
    return (Address)object << OFFSET_BITS;
}

static inline unsigned address_object(Address address) {
    return (unsigned)((address + (1ULL << (OFFSET_BITS - 1))) >> OFFSET_BITS);
}

static inline int64_t address_offset(Address address) {
    return (int64_t)(address - address_of_object(address_object(address)));
}

static inline bool type_is_aggregate(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
}

// The number type that stands for one lane of `type`: pointers and handles are unsigned integers.
static inline const Type *cell_type(const Type *type) {
    const Type *lane = type_lane(type);
    return type_is_number(lane) ? lane : type_int(lane->size == 4 ? 4 : 8, false);
}

// Mixes `value` into `seed`, to choose data and to compare what two stores wrote.
static inline uint64_t hash_mix(uint64_t seed, uint64_t value) {
    const uint64_t product = (seed ^ value ^ (value >> 29)) * 0x9E3779B97F4A7C15ULL + 0x632BE59BD9B4E019ULL;
    return product ^ (product >> 32);
}
