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

// In the buffer that is the event's `role`, for a copy between that and an image. `pixel_size` may be 0.
AccessExtent extent_of_pixels(const ApiEvent *event, Role role, uint64_t pixel_size);
// Whether the two rectangles of a copy surely share a byte, where its buffers start at these places in one.
bool extent_rectangles_overlap(const ApiEvent *event, uint64_t subject_start, uint64_t target_start);

// Fills in what a call that makes an image says of its type, its pixels and its extent.
void extent_describe_image(const ApiEvent *event, MemObject *image);
// A number that such a call takes as `role`, or else as `field` of its descriptor. False if it is not known.
bool extent_image_number(const ApiEvent *event, Role role, ImageDescField field, uint64_t *number);
// Bytes up to the last pixel of the image that it makes, at its pitches; or 0.
uint64_t extent_of_image(const ApiEvent *event, const MemObject *image);
// How many numbers of a region an image of this type uses. With mipmaps, the origin's next one is the level.
unsigned extent_image_rank(const MemObject *image);
