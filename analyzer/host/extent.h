// analyzer/host/extent.h: which bytes and pixels a call names. Sums stop at UINT64_MAX, and never wrap.
#pragma once

#include "analyzer/host/object.h"

// Both are empty where nothing is known.
typedef struct {
    ByteRange first; // The first run of bytes, as far as it is sure. Of an image: a byte, if it starts at 0.
    uint64_t end;    // No less than this is needed to hold them all.
} AccessExtent;

uint64_t extent_add(uint64_t a, uint64_t b);

// In the memory object `mem`, which is the event's ROLE_SUBJECT or its ROLE_TARGET.
AccessExtent extent_in_object(const ApiEvent *event, Role role, const MemObject *mem);
// From the host's pointer. `mem` is the event's subject, and may be NULL.
AccessExtent extent_in_host(const ApiEvent *event, const MemObject *mem);

// Fills in what a call that makes an image says of its type, its pixels and its extent.
void extent_describe_image(const ApiEvent *event, MemObject *image);
// Bytes in all of an image's pixels, or 0.
uint64_t extent_of_image(const MemObject *image);
