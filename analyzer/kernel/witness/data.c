#include "analyzer/kernel/witness/data.h"

#include "analyzer/ir/eval.h"

static double varied_number(const Type *type, uint64_t random) {
    return type->kind == TYPE_FLOAT ? (double)(random % 255 + 1) / 256 : (double)(random % 6 + 2);
}

// Zeros and ones are common, since flags and masks are tested against them.
static double wide_number(const Type *type, uint64_t random) {
    const unsigned share = random % 8;
    const double magnitude = (double)((random >> 8) % 1024) / (type->kind == TYPE_FLOAT ? 4 : 1);
    if (share < 3)
        return share == 2;
    return share < 5 && (type->is_signed || type->kind == TYPE_FLOAT) ? -magnitude : magnitude;
}

static double choose_number(DataKind kind, const Type *type, uint64_t random) {
    switch (kind) {
    case DATA_VARIED:
        return varied_number(type, random);
    case DATA_ONES:
        return 1;
    case DATA_WIDE:
        return wide_number(type, random);
    case DATA_ZEROS:
    case DATA_KIND_COUNT:
        return 0;
    }
    g_assert_not_reached();
}

Scalar data_choose(DataKind kind, const Type *type, uint64_t place) {
    const double number = choose_number(kind, type, scramble(scramble(0, place), kind));
    return scalar_normalize(type, type->kind == TYPE_FLOAT ? (Scalar){.f = number}
                                                           : (Scalar){.i = (int64_t)number});
}
