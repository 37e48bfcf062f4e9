#include "analyzer/kernel/witness/machine/data.h"

#include "analyzer/ir/eval.h"

enum { SMALL_BOUND = 16 };

// Keeps what a chosen value most depends on. A small bound on an id is passed in any launch.
static Taint threshold_taint(Taint taint, double constant) {
    if (taint & TAINT_DATA)
        return constant == 0 || constant == 1 ? 0 : TAINT_DATA;
    if (taint_arguments(taint))
        return (taint & TAINT_IDS) || constant == 0 || constant == 1 ? 0 : taint_arguments(taint);
    return constant > SMALL_BOUND ? taint & TAINT_GROUP_ID : 0;
}

void thresholds_note(Thresholds *thresholds, const Type *type, Scalar constant, Taint taint) {
    const double number = eval_convert(type, type_float(8), constant).f;
    taint = threshold_taint(taint, number);
    if (!taint || thresholds->count == MAX_THRESHOLDS)
        return;
    for (unsigned i = 0; i < thresholds->count; i++)
        if (thresholds->items[i].taint == taint && thresholds->items[i].constant == number)
            return;
    thresholds->items[thresholds->count].taint = taint;
    thresholds->items[thresholds->count++].constant = number;
}

bool thresholds_pick(const Thresholds *thresholds, Taint taint, uint64_t choice, double *constant) {
    double fitting[MAX_THRESHOLDS];
    unsigned count = 0;
    for (unsigned i = 0; thresholds && i < thresholds->count; i++)
        if (thresholds->items[i].taint & taint)
            fitting[count++] = thresholds->items[i].constant;
    if (count)
        *constant = fitting[choice % count];
    return count > 0;
}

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

static double large_number(const Type *type, uint64_t random) {
    const uint64_t top = type->kind == TYPE_FLOAT ? UINT16_MAX : MIN(scalar_highest(type).u, UINT32_MAX);
    return (double)(random % 4 ? random >> 8 & top : top);
}

static double critical_number(const Thresholds *thresholds, const Type *type, uint64_t random) {
    double constant = 0;
    if (!thresholds_pick(thresholds, TAINT_DATA, random >> 8, &constant))
        return varied_number(type, random);
    const double side = (double)(random % 3) - 1;
    return constant + side * (type->kind == TYPE_FLOAT ? constant / 2 : 1);
}

static double choose_number(Data data, const Type *type, uint64_t random) {
    switch (data.kind) {
    case DATA_CRITICAL:
        return critical_number(data.thresholds, type, random);
    case DATA_VARIED:
        return varied_number(type, random);
    case DATA_ONES:
        return 1;
    case DATA_WIDE:
        return wide_number(type, random);
    case DATA_LARGE:
        return large_number(type, random);
    case DATA_ZEROS:
        return 0;
    }
    g_assert_not_reached();
}

Scalar data_choose(Data data, const Type *type, uint64_t place) {
    const double number = choose_number(data, type, hash_mix(hash_mix(0, place), data.kind));
    return eval_convert(type_float(8), type, (Scalar){.f = number});
}
