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

    TAINT_UNDEF = 1 << 11,       // The contents of an unset variable, until something reads them.
    TAINT_UNBOUNDED = 1 << 12,   // Data whose range no mask, remainder or clamp of the kernel's has set.
    TAINT_ADDRESS = 1 << 13,     // Where a buffer lies. A host may pass it anywhere, or pass none.
    TAINT_OMITTED = 1 << 14,     // A value that the slice does not compute.
    TAINT_LAUNCH_SIZE = 1 << 15, // A global size, or a count of groups.
    FIRST_DIMENSION_BIT = 16,    // Three bits: the dimensions of the ids.

    TAINT_OWN_PLACE = 1 << 19, // Data from a place that ids alone give.
    TAINT_NARROWED = 1 << 20,  // Such data, once different elements may have come to one value.
    TAINT_STATED = 1 << 21,    // Data that is all as a directive says, and so as good as real.

    TAINT_IDS = TAINT_ITEM_ID | TAINT_GROUP_ID,
    TAINT_DIMENSIONS = ((1 << MAX_DIMENSIONS) - 1) << FIRST_DIMENSION_BIT,
    // Another run of the same launch may have another value.
    TAINT_UNCERTAIN = TAINT_DATA | TAINT_UNSET | TAINT_INEXACT | TAINT_ATOMIC | TAINT_RACY,

    // These stand for the arguments whose values the search chose; see argument_taints.h.
    FIRST_ARGUMENT_BIT = 22,
    ARGUMENT_BITS = 32,

    // The top bits stand for the run's first memory candidates: the reads of unset memory that the value
    // comes from.
    FIRST_UNSET_READ_BIT = FIRST_ARGUMENT_BIT + ARGUMENT_BITS,
    UNSET_READ_BITS = 64 - FIRST_UNSET_READ_BIT,
};

#define TAINT_UNSET_READS (~(Taint)0 << FIRST_UNSET_READ_BIT)
#define TAINT_ARGUMENTS ((~(Taint)0 << FIRST_ARGUMENT_BIT) & ~TAINT_UNSET_READS)

static inline Taint argument_bit(unsigned index) {
    return (Taint)1 << (FIRST_ARGUMENT_BIT + index);
}

static inline unsigned argument_bit_index(Taint bit) {
    return (unsigned)__builtin_ctzll(bit) - FIRST_ARGUMENT_BIT;
}

static inline Taint taint_arguments(Taint taint) {
    return taint & TAINT_ARGUMENTS;
}

static inline Taint taint_of_dimension(unsigned d) {
    return (Taint)1 << (FIRST_DIMENSION_BIT + d);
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
