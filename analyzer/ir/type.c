#include "analyzer/ir/type.h"

#include <string.h>

#define SCALAR(type_kind, bytes, name, sign)                                                                 \
    {.kind = (type_kind), .size = (bytes), .align = (bytes), .spelling = (name), .is_signed = (sign)}

static const Type scalars[] = {
    SCALAR(TYPE_VOID, 0, "void", false),    SCALAR(TYPE_BOOL, 1, "bool", false),
    SCALAR(TYPE_INT, 1, "char", true),      SCALAR(TYPE_INT, 1, "uchar", false),
    SCALAR(TYPE_INT, 2, "short", true),     SCALAR(TYPE_INT, 2, "ushort", false),
    SCALAR(TYPE_INT, 4, "int", true),       SCALAR(TYPE_INT, 4, "uint", false),
    SCALAR(TYPE_INT, 8, "long", true),      SCALAR(TYPE_INT, 8, "ulong", false),
    SCALAR(TYPE_FLOAT, 2, "half", false),   SCALAR(TYPE_FLOAT, 4, "float", false),
    SCALAR(TYPE_FLOAT, 8, "double", false),
};

static const Type *find_scalar(TypeKind kind, uint64_t size, bool is_signed) {
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++)
        if (scalars[i].kind == kind && scalars[i].size == size && scalars[i].is_signed == is_signed)
            return &scalars[i];
    g_assert_not_reached();
}

const Type *type_void(void) {
    return find_scalar(TYPE_VOID, 0, false);
}

const Type *type_bool(void) {
    return find_scalar(TYPE_BOOL, 1, false);
}

const Type *type_int(uint64_t size, bool is_signed) {
    return find_scalar(TYPE_INT, size, is_signed);
}

const Type *type_float(uint64_t size) {
    return find_scalar(TYPE_FLOAT, size, false);
}

bool type_is_library_class(const Type *type) {
    return type->kind == TYPE_RECORD && !type->record->loc.source && strstr(type->record->name, "::");
}

bool type_equal(const Type *a, const Type *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->size != b->size)
        return false;
    switch (a->kind) {
    case TYPE_VOID:
    case TYPE_BOOL:
    case TYPE_FLOAT:
    case TYPE_SAMPLER:
    case TYPE_EVENT:
        return true;
    case TYPE_INT:
        return a->is_signed == b->is_signed;
    case TYPE_VECTOR:
    case TYPE_ARRAY:
        return a->count == b->count && type_equal(a->element, b->element);
    case TYPE_POINTER:
        return a->space == b->space && type_equal(a->element, b->element);
    case TYPE_RECORD:
        return a->record == b->record;
    case TYPE_IMAGE:
        return a->access == b->access && g_str_equal(a->image_name, b->image_name);
    case TYPE_OPAQUE:
        return g_str_equal(a->spelling, b->spelling);
    }
    g_assert_not_reached();
}

const char *address_space_name(AddressSpace space) {
    static const char *const names[] = {
        [SPACE_PRIVATE] = "private",   [SPACE_GLOBAL] = "global",   [SPACE_LOCAL] = "local",
        [SPACE_CONSTANT] = "constant", [SPACE_GENERIC] = "generic",
    };
    return names[space];
}
