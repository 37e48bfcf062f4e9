// analyzer/kernel/witness/machine/data.h: the contents that a run gives to buffers and images.
// They depend on the place alone, so every work-item and every run of one kind sees the same.
#pragma once

#include "analyzer/kernel/witness/code/value.h"

typedef enum {
    DATA_VARIED, // Small and positive, so that loops are short and neighbours differ.
    DATA_ONES,   // All equal, so that indices collide.
    DATA_WIDE,   // Both signs and a large range, so that tests go both ways.
    DATA_ZEROS,
    DATA_CRITICAL, // On both sides of the constants that the kernel tests data against.
    DATA_LARGE,    // Up to the top of the type, so that masks and clamps give all that they can.
} DataKind;

enum { MAX_THRESHOLDS = 8 };

// The constants that a run saw a chosen value compared with. Other runs try values near them.
typedef struct {
    struct {
        Taint taint; // Of the chosen value.
        double constant;
    } items[MAX_THRESHOLDS];
    unsigned count;
} Thresholds;

void thresholds_note(Thresholds *thresholds, const Type *type, Scalar constant, Taint taint);
// The `choice`th, counting round, of those that a value with one of `taint` was compared with.
bool thresholds_pick(const Thresholds *thresholds, Taint taint, uint64_t choice, double *constant);

typedef struct {
    DataKind kind;
    const Thresholds *thresholds; // For DATA_CRITICAL.
} Data;

// `type` is a number type.
Scalar data_choose(Data data, const Type *type, uint64_t place);
