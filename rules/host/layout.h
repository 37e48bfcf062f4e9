// rules/host/layout.h: whether bytes that the host writes as one type mean the same to a kernel as another.
// A difference in sign does not count, and bytes match anything.
#pragma once

#include "analyzer/ir/type.h"

typedef enum { LAYOUT_AGREES, LAYOUT_SCALARS_DIFFER, LAYOUT_FIELDS_DIFFER } LayoutVerdict;

typedef struct {
    LayoutVerdict verdict;
    const Type *host, *device;              // The two scalars that differ, or the two structs.
    const Field *host_field, *device_field; // The first fields that differ. Either may be NULL.
} LayoutMatch;

// Compares the elements of two arrays. Either type may be NULL, which agrees with all.
LayoutMatch layout_match(const Type *host, const Type *device);
// For LAYOUT_FIELDS_DIFFER: a clause that says how. The caller frees it.
char *layout_describe(const LayoutMatch *match);
