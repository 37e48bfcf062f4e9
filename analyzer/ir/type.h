// analyzer/ir/type.h: the types of the IR. Typedefs are resolved and enums are integers.
// Sizes are those of a 64-bit device in kernels, and of this machine in host code.
#pragma once

#include "analyzer/core/source.h"

typedef enum { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_LOCAL, SPACE_CONSTANT, SPACE_GENERIC } AddressSpace;
typedef enum { IMAGE_READ_ONLY, IMAGE_WRITE_ONLY, IMAGE_READ_WRITE } ImageAccess;

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_IMAGE,
    TYPE_SAMPLER,
    TYPE_EVENT,
    TYPE_OPAQUE, // Functions, blocks, pipes, queues, and what did not compile.
} TypeKind;

typedef struct Type Type;

typedef struct {
    const char *name; // Empty for an anonymous struct or union.
    const Type *type;
    uint64_t offset;   // In bytes.
    bool is_bit_field; // Every access to one is opaque.
    Loc loc;
} Field;

// One for each struct or union, shared by all its typedefs, so records compare by address.
typedef struct {
    const char *name; // Its tag, or else its first typedef, or else empty.
    bool is_union;
    const Field *fields; // None if the record is only declared.
    unsigned field_count;
    Loc loc;

    // In C++, `name` is qualified as a Function's is, and the bases are the first fields, with no names.
    const Type *const *arguments; // A template's arguments that are types.
    unsigned argument_count;
    const struct Function *destructor; // The one that the user wrote, which leaves the fields alone; or NULL.
} Record;

struct Type {
    TypeKind kind;
    uint64_t size, align; // In bytes; 0 if incomplete. A vector of 3 has the size of a vector of 4.
    const char *spelling; // For messages: as the user wrote it (`size_t`, `real4`), with no outer qualifiers.

    bool is_signed; // TYPE_INT
    bool is_atomic; // `atomic_int` and its kin, which are otherwise their value types.

    const Type *element; // TYPE_VECTOR, TYPE_ARRAY, and what a TYPE_POINTER points to.
    uint64_t count;      // TYPE_VECTOR, TYPE_ARRAY; 0 for an array with no constant length.

    AddressSpace space;                       // TYPE_POINTER: where it points.
    bool points_to_const, points_to_volatile; // TYPE_POINTER
    bool is_reference;                        // TYPE_POINTER: it was written as one of C++'s references.

    const Record *record; // TYPE_RECORD

    const char *image_name; // TYPE_IMAGE: `image2d_t`, `image1d_buffer_t`, ...
    ImageAccess access;     // TYPE_IMAGE
};

// Shared instances, spelled as in OpenCL C. `size` is in bytes.
const Type *type_void(void);
const Type *type_bool(void);
const Type *type_int(uint64_t size, bool is_signed);
const Type *type_float(uint64_t size);

static inline bool type_is_integer(const Type *type) {
    return type->kind == TYPE_INT || type->kind == TYPE_BOOL;
}

static inline bool type_is_number(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOAT;
}

// A vector's lanes; anything else is its own single lane.
static inline const Type *type_lane(const Type *type) {
    return type->kind == TYPE_VECTOR ? type->element : type;
}

static inline unsigned type_lane_count(const Type *type) {
    return type->kind == TYPE_VECTOR ? (unsigned)type->count : 1;
}

// Whether it is a class of C++'s that no file of the user's defines.
bool type_is_library_class(const Type *type);

// Whatever the spelling and the qualifiers.
bool type_equal(const Type *a, const Type *b);

const char *address_space_name(AddressSpace space);
